"""The page about one evaluation log, or about the change from one to another."""

from itertools import zip_longest
from statistics import fmean

from envtune_gym.agents.causes import explain
from envtune_gym.agents.intervals import Estimate
from envtune_gym.report.comparison import Comparison, Scores, Section, Try
from envtune_gym.report.episodes import episode, outcome, turns
from envtune_gym.report.markup import Html, document, table, tag

_LETTERS = "AB"


def write_comparison(found: Comparison, shown: int) -> str:
    """`shown` is how many tasks of each list get their transcripts."""
    paired = len(found.logs) == 2
    names = (
        tag("p", tag("b", f"{letter}: " * paired), str(log))
        for letter, log in zip(_LETTERS, found.logs, strict=False)
    )
    warnings = (
        tag("p", tag("b", f"{name}: "), text, class_="warning")
        for name, own in found.warnings.items()
        for text in own
    )
    headings = ["Success", "Progress"]
    if paired:
        headings = ["Change in success", "A", "B", "Change in progress", "A", "B"]
    rows: list[list[Html | str]] = [
        [tag("a", section.name, href=f"#env-{number}"), str(len(section.tasks)), *_figures(section)]
        for number, section in enumerate(found.sections)
    ]
    note = "In brackets are 95% intervals, which count tasks and not tries."
    if paired:
        note += " A change is B less A on the same tasks, in points. It is coloured if its interval excludes 0."
    return document(
        "Comparison" if paired else "Evaluation",
        *names,
        *warnings,
        tag("div", table(["Env", "Tasks", *headings], rows), class_="wide figures"),
        tag("p", note, class_="note"),
        *(_section(section, number, shown) for number, section in enumerate(found.sections)),
    )


def points(change: Estimate) -> str:
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * end for end in change))


def _figures(section: Section) -> list[Html | str]:
    success = [f"{own.value:.1%} ({100 * own.low:.1f} to {100 * own.high:.1f})" for own in section.success()]
    progress = [f"{fmean(means):.1%}" for means in section.means("progress")]
    if len(section.sides) == 1:
        return [*success, *progress]
    return [_change(section.change("success")), *success, _change(section.change("progress")), *progress]


def _change(change: Estimate) -> Html:
    return tag("b", points(change), class_="passed" if change.low > 0 else "failed" if change.high < 0 else "")


def _section(section: Section, number: int, shown: int) -> Html:
    parts = [
        tag("h2", section.name, id=f"env-{number}"),
        tag("div", _causes(section), _settings(section), class_="runs"),
    ]
    if len(section.sides) == 2:
        lists = {"Worse in B": section.flipped(better=False), "Better in B": section.flipped(better=True)}
    else:
        rates = dict(zip(section.tasks, *section.means("success"), strict=True))
        lists = {
            "Failed": [task for task in rates if rates[task] < 1],
            "Passed": [task for task in rates if rates[task] == 1],
        }
    for title, tasks in lists.items():
        parts.append(tag("h3", f"{title}: {len(tasks)} of {len(section.tasks)} tasks"))
        parts += [_task(section, task) for task in tasks[:shown]]
        if rest := tasks[shown:]:
            summary = tag("summary", f"{len(rest)} more, whose transcripts a higher --episodes would show")
            parts.append(tag("details", summary, tag("pre", "\n".join(rest)), class_="note"))
    return tag("section", *parts)


def _columns(section: Section, alone: str) -> list[str]:
    return [*_LETTERS] if len(section.sides) == 2 else [alone]


def _causes(section: Section) -> Html:
    counted = list(map(section.causes, section.sides))
    codes = dict.fromkeys(code for causes, _ in counted for code in causes)
    rows: list[list[Html | str]] = [
        [
            explain(code) if code else "the episode ended before it",
            *(f"{causes[code] / total:.1%} ({causes[code]})" for causes, total in counted),
        ]
        for code in sorted(codes, key=lambda code: -sum(causes[code] / total for causes, total in counted))
    ]
    listed = table(["Cause", *_columns(section, "Turns")], rows) if rows else tag("p", "No turn failed.")
    return tag("div", tag("h3", "Failed turns, as a share of all turns"), listed, class_="figures")


def _settings(section: Section) -> Html:
    """Those that differ between two logs are in view, and the rest are folded away."""
    keys = dict.fromkeys(key for side in section.sides for key in side.settings)
    rows = [[key, *(side.setting(key) for side in section.sides)] for key in keys]
    rows.append(["tries of a task", *(_tries(section, side) for side in section.sides)])
    differing = [row for row in rows if row[1] != row[-1]]
    same = table(["Setting", "Value"], [[*row[:2]] for row in rows if row not in differing])
    if len(section.sides) == 1:
        return tag("div", tag("h3", "Settings"), same)
    listed = table(["Setting", *_LETTERS], [[*row] for row in differing]) if differing else tag("p", "None.")
    shared = tag("details", tag("summary", "The same in both"), same)
    return tag("div", tag("h3", "Settings that differ"), listed, shared)


def _tries(section: Section, side: Scores) -> str:
    counts = [len(side.tries[task]) for task in section.tasks]
    return " to ".join(map(str, sorted({min(counts), max(counts)})))


def _task(section: Section, task: str) -> Html:
    """Of several tries, the better side shows one that passed, and any other one that failed."""
    rates = [side.mean(task, "success") for side in section.sides]
    chosen = [
        (max if rate > min(rates) else min)(side.tries[task], key=lambda own: own.transcript.success)
        for side, rate in zip(section.sides, rates, strict=True)
    ]
    if len(chosen) == 1:
        return episode(*chosen[0])
    scores = (
        f"{letter}: {_score(side.tries[task])}" for letter, side in zip(_LETTERS, section.sides, strict=True)
    )
    rows = []
    for number, pair in enumerate(zip_longest(*(turns(*own) for own in chosen), fillvalue=()), 1):
        cells = (
            tag("div", tag("h5", f"{letter}, turn {number}"), *parts)
            for letter, parts in zip(_LETTERS, pair, strict=True)
        )
        rows.append(tag("div", *cells, class_="pair"))
    summary = tag("summary", f"{task} ", tag("span", f"({'; '.join(scores)})", class_="note"))
    return tag("details", summary, *rows, class_="episode")


def _score(tries: list[Try]) -> str:
    if len(tries) == 1:
        return outcome(tries[0].transcript)
    return f"{sum(own.transcript.success for own in tries)} of {len(tries)} tries passed"
