"""`envtune eval --suite paper`: BFCL and the paper's out-of-distribution tracks, in one table."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.table import Table
from rich.text import Text

from envtune_gym.agents.settings import EnvSettings, full_id
from envtune_gym.cli.evaluator import Evaluator
from envtune_gym.cli.terminal import percent
from envtune_gym.core.checks import UNJUDGED
from envtune_gym.core.text import printable
from envtune_gym.errors import EnvTuneError, UsageError, check_choice
from envtune_gym.models.chat_models import chat_model, read_player
from envtune_gym.suites.bfcl.simulators.memory import ranking
from envtune_gym.suites.bfcl.simulators.web import live

_BENCHMARK = ("scoring",)
_DIALOGUE = (*_BENCHMARK, "user")
# By name: the id, its arguments, and those that it takes from the command line.
TRACKS: Mapping[str, tuple[str, dict[str, Any], tuple[str, ...]]] = {
    "BFCL multi-turn": ("BFCL", {"variant": "all"}, _BENCHMARK),
    "Memory, key-value": ("BFCLMemory", {"store": "kv"}, _BENCHMARK),
    "Memory, vector": ("BFCLMemory", {"store": "vector"}, _BENCHMARK),
    "Memory, summary": ("BFCLMemory", {"store": "rec_sum"}, _BENCHMARK),
    "Live search": ("BFCLWebSearch", {}, _BENCHMARK),
    "Live search, no snippets": ("BFCLWebSearch", {"snippets": False}, _BENCHMARK),
    "Generated search": ("WebSearch", {}, ()),
    "Tau2 retail": ("Tau2Retail", {}, (*_DIALOGUE, "judge")),
    "Tau2 airline": ("Tau2Airline", {}, _DIALOGUE),
    "Tau2 telecom": ("Tau2Telecom", {}, _DIALOGUE),
    "ACEBench multi-step": ("ACEBench", {"category": "multi_step"}, _BENCHMARK),
    "ACEBench multi-turn": ("ACEBench", {"category": "multi_turn"}, _DIALOGUE),
}
_FOR_ALL = ("protocol", "tool_docs", "max_steps_per_turn")


def run_suite(evaluator: Evaluator, given: EnvSettings, folder: Path | None) -> dict[str, dict[str, Any]]:
    """Each track's figures, or why it was `skipped` or `failed`. `given` is from the command line."""
    chosen = given.model_dump(exclude={"id"}, exclude_none=True)
    for name in chosen.keys() - {*_FOR_ALL, *_DIALOGUE, "judge"}:
        raise UsageError(f"A suite sets each track's {name} itself. Leave that out, or name one id.")
    # A mistake in these would otherwise pass for something that every track lacks.
    EnvSettings(id="WebSearch", **{name: chosen[name] for name in _FOR_ALL if name in chosen}).make("test")
    if given.scoring == "complete":
        raise UsageError(
            "Of the suite's benchmarks only BFCL has complete scoring. Name that id, or use strict."
        )
    check_choice("scoring", given.scoring or "strict", ("strict", "official"))
    read_player(given.user or "scripted")
    if given.judge:
        chat_model("judge", given.judge)

    results: dict[str, dict[str, Any]] = {}
    playable = {}
    for track, (name, own, taken) in TRACKS.items():
        arguments = {key: value for key, value in chosen.items() if key in (*_FOR_ALL, *taken)}
        settings, split = EnvSettings(id=full_id(name), **own, **arguments), "test"
        if name.startswith("Tau2"):
            split = "base"  # the paper trains on none of it, and the leaderboard scores all of it
        if reason := _why_skipped(settings, split, needs_user="user" in taken and name != "Tau2Telecom"):
            results[track] = {"skipped": reason}
        else:
            playable[track] = settings, split
    results |= evaluator.run_each(playable, folder)
    return {track: results[track] for track in TRACKS}


def _why_skipped(settings: EnvSettings, split: str, needs_user: bool) -> str:
    if needs_user and settings.user in (None, "scripted"):
        return "It needs a model to play the user. Give --user."
    try:
        if "BFCLWebSearch" in settings.id:
            live.check_ready()
        settings.make(split)
        if settings.store == "vector":
            ranking.load_encoder()
    except EnvTuneError as error:
        return str(error).partition("\n")[0]
    return ""


def suite_table(results: Mapping[str, dict[str, Any]], heading: str = "Track") -> Table:
    table = Table(heading, "Tasks", "Passed (95% interval)", "Notes", box=None)
    table.columns[2].no_wrap = True
    for track, figures in results.items():
        if len(figures) == 1:
            ((what, why),) = figures.items()
            table.add_row(track, "", what, Text(printable(why)))
            continue
        # A memory episode asks many questions, and it is those that the benchmark counts.
        by_turn = "BFCLMemory" in figures["env"]["id"]
        count, score = (
            (figures["turns"], figures["turns_passed"]) if by_turn else (figures["tasks"], figures["success"])
        )
        table.add_row(track, str(count), percent(score), Text(" ".join(_notes(figures))))
    return table


def _notes(figures: dict[str, Any]) -> list[str]:
    env, notes = figures["env"], [figures["caveat"]] if "caveat" in figures else []
    if "ACEBench" in env["id"]:
        name = "Process accuracy" if env.get("scoring") == "official" else "Progress"
        notes.append(f"{name} {figures['partial_credit']:.1%}.")
    if env.get("user") == "none" or ("Telecom" in env["id"] and env.get("user", "scripted") == "scripted"):
        notes.append("Played alone." if env.get("user") == "none" else "With our scripted user.")
    counts = {
        "unjudged, and not passed: give --judge": figures["failed_turns"].get(UNJUDGED),
        "cut at the context limit": figures["cut"],
        "left out, since another model failed": figures.get("user_failures"),
        "left out, since the server failed": figures.get("server_failures"),
    }
    return notes + [f"{count} {what}." for what, count in counts.items() if count]
