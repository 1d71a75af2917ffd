"""`envtune export --as`: the options of a dataset, and what is said about it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from envtune_gym.cli.options import EnvOptions
from envtune_gym.cli.terminal import console
from envtune_gym.core.text import printable
from envtune_gym.datasets.export import Export, Form
from envtune_gym.datasets.rows import Row, has_long_number, with_object_arguments
from envtune_gym.errors import UsageError, check_choice, warn_once


def _option(flag: str, description: str, **more: Any) -> Any:
    return typer.Option(flag, help=description, rich_help_panel="Dataset", **more)


@dataclass(frozen=True)
class DatasetOptions:
    kind: Annotated[str | None, _option("--as", "sft: solved episodes. preference: pairs of replies.")] = None
    log: Annotated[
        Path | None,
        _option("--from", "Take the passing episodes of this log, in place of an id.", metavar="LOG"),
    ] = None
    recovery: Annotated[bool, _option("--recovery", "Add a failed call and its hint to each episode.")] = False
    per_reply: Annotated[bool, _option("--per-reply", "A row for each reply, with its prompt.")] = False
    text_arguments: Annotated[bool, _option("--text-arguments", "Write calls' arguments as JSON text.")] = False
    allow_held_out: Annotated[
        bool, _option("--allow-held-out", "Take validation, test and benchmark tasks too.")
    ] = False


class DatasetWriter:
    def __init__(self, given: DatasetOptions) -> None:
        kind = str(given.kind).lower()
        check_choice("--as", kind, ("sft", "preference"))
        if kind == "preference" and (given.log or given.recovery or given.per_reply):
            raise UsageError("--from, --recovery and --per-reply are for --as sft.")
        if given.log and given.recovery:
            raise UsageError("A log's episodes have the model's own mistakes. Leave out --recovery.")
        self._given = given
        self._form: Form = "preference" if kind == "preference" else "recovery" if given.recovery else "solved"
        self._export = Export(given.per_reply, given.allow_held_out)
        self._episodes = self._rows = self._long_numbers = 0

    def episodes(self, env_id: str | None, env: EnvOptions, seeds: range, limit: int | None) -> Iterator[str]:
        """The lines of each episode. `seeds` choose an id's tasks, and `limit` bounds a log's episodes."""
        if log := self._given.log:
            if env_id or seeds.start or replace(env, scoring=None, more=env.more or None) != EnvOptions():
                raise UsageError("A log names its own env and tasks. Leave out the id and its options.")
            return self._lines(islice(self._export.of_log(log, env.scoring and env.scoring.lower()), limit))
        if not env_id:
            raise UsageError("Name an id from `envtune list`, or a log with --from.")
        settings = env.settings(env_id)
        split = env.split or ("all" if settings.task_file else "train")
        return self._lines(self._export.of_tasks(self._form, settings, split, seeds))

    def _lines(self, episodes: Iterator[list[Row]]) -> Iterator[str]:
        for rows in episodes:
            written = rows if self._given.text_arguments else list(map(with_object_arguments, rows))
            self._episodes += 1
            self._rows += len(rows)
            self._long_numbers += sum(map(has_long_number, written))
            yield "".join(f"{json.dumps(row)}\n" for row in written)
        if not self._episodes:
            raise UsageError(" ".join(["There are no rows to write.", *self._left_out()]))

    def _left_out(self) -> list[str]:
        return [f"Left out {count}: {reason}." for reason, count in self._export.left_out.most_common()]

    def summarize(self, output: Path | None) -> None:
        """Say what was written. Without an `output`, standard output is taken by the rows."""
        rows, episodes = (
            f"{n} {what}{'s' * (n > 1)}" for n, what in ((self._rows, "row"), (self._episodes, "episode"))
        )
        lines = [f"Wrote {rows} from {episodes}{f' to {output}' if output else ''}", *self._left_out()]
        if kinds := self._export.mistakes.most_common():
            lines.append(f"Mistakes: {', '.join(f'{kind} {count}' for kind, count in kinds)}.")
        console(stderr=not output).print(printable("\n".join(lines)), soft_wrap=True)
        if self._long_numbers:
            warn_once(
                f"Rows with a number that `datasets` will round to ten decimal places: {self._long_numbers}. "
                "If your model's template takes arguments as text, --text-arguments keeps them exact."
            )
