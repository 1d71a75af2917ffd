"""Terminal output. Text from a model or a file is never read as markup or as control codes."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn
from rich.text import Text

from envtune_gym.baselines.run_state import Reporter
from envtune_gym.core.text import Message, message_text, printable

_MOST_BARS = 12
_COLOURS = {"system": "dim", "user": "cyan", "assistant": "green", "tool": "magenta", "reward": "yellow"}


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(text: str, style: str = "") -> None:
    console().print(printable(text), style=style, soft_wrap=True)


def show_messages(messages: Iterable[Message]) -> None:
    for message in messages:
        role = message["role"]
        text = Text(printable(message_text(message)).replace("\n", "\n" + " " * 11))
        text.highlight_regex(r"(?m)^ +Hint: .*", "bold yellow")
        console().print(Text.assemble((f"{role:>9}  ", f"bold {_COLOURS[role]}"), text), soft_wrap=True)


def percent(estimate: Mapping[str, float]) -> str:
    return f"{estimate['value']:.1%} ({100 * estimate['low']:.1f} to {100 * estimate['high']:.1f})"


@contextmanager
def progress_bars() -> Iterator[Reporter]:
    """Give a function that moves the bar of a phase. Where there is no terminal, it prints a line."""
    errors = console(stderr=True)
    columns = (
        TextColumn("{task.description:<11}", markup=False),
        BarColumn(bar_width=20),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[status]}"),
    )
    # A display that is drawn from the start would fight with the bars of a model's download.
    bars = Progress(*columns, console=errors, refresh_per_second=1)
    phases: dict[str, TaskID] = {}

    def report(phase: str, done: int, total: int, status: str) -> None:
        phase = printable(phase)
        if not errors.is_terminal:
            errors.print(f"{phase} {done}/{total} {status}".rstrip())
            return
        if phase not in phases:
            bars.start()
            phases[phase] = bars.add_task(phase, total=total, status="")
        bars.update(phases[phase], completed=done, status=status)
        for old in bars.task_ids[:-_MOST_BARS]:  # an experiment has more phases than a screen has lines
            bars.update(old, visible=False)

    try:
        yield report
    finally:
        if phases:
            bars.stop()
