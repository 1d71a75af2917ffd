"""Makes the rows of a whole dataset, from an env's tasks or from a log, and counts what it leaves out."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from envtune_gym.agents.driver import TextEnv
from envtune_gym.agents.logs import read_transcripts
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.datasets.from_log import had_hints, logged_rows
from envtune_gym.datasets.held_out import HeldOut
from envtune_gym.datasets.preference import preference_rows
from envtune_gym.datasets.recording import Recording, record
from envtune_gym.datasets.rows import Row
from envtune_gym.datasets.sft import recovery_rows, solved_rows
from envtune_gym.errors import UsageError, check_choice
from envtune_gym.protocols import PROTOCOLS

Form = Literal["solved", "recovery", "preference"]


@dataclass
class Export:
    """Gives the rows of one episode at a time.

    Attributes:
        left_out: The numbers of episodes that gave no row, by reason.
        mistakes: How often each kind of mistake was made.
    """

    per_reply: bool = False
    allow_held_out: bool = False
    left_out: Counter[str] = field(default_factory=Counter)
    mistakes: Counter[str] = field(default_factory=Counter)

    def of_tasks(self, form: Form, settings: EnvSettings, split: str, seeds: range) -> Iterator[list[Row]]:
        """Generated tasks are scored with `complete` by default, since only that reads the answers."""
        env, held_out = _make(settings, split, hints=form == "recovery")
        if not (settings.scoring or held_out.is_benchmark):
            env, _ = _make(settings.model_copy(update={"scoring": "complete"}), split, hints=form == "recovery")
        finite = env.get_wrapper_attr("task_ids")
        drawn = (env.reset(seed=seed)[1]["task_id"] for seed in seeds)
        for task_id in drawn if finite is None else finite[seeds.start : seeds.stop]:
            self._check(held_out, task_id, "Export the train split of a generated id or a task file")
            solved = record(env, task_id)
            if not solved.transcript.success:
                self.left_out["the reference solution fails"] += 1
            elif rows := [*self._rows(form, env, solved)]:
                yield rows
            else:
                self.left_out["no mistake of the right kind was found"] += 1

    def _rows(self, form: Form, env: TextEnv, solved: Recording) -> Iterator[Row]:
        if form == "preference":
            return preference_rows(solved, self.mistakes)
        if form == "recovery":
            return recovery_rows(env, solved, self.per_reply, self.mistakes)
        return solved_rows(solved.transcript, self.per_reply)

    def of_log(self, log: Path, scoring: str | None) -> Iterator[list[Row]]:
        """With a `scoring`, an episode has to pass under that as well as under its own."""
        envs: dict[tuple[str, bool], tuple[TextEnv, HeldOut]] = {}
        seen = set()
        for settings, logged in read_transcripts(log):
            if settings.user not in (None, "scripted", "none") or settings.judge:
                raise UsageError(f"A model played the user or the judge in {log}, so it can't be played again.")
            key = (settings.model_dump_json(), had_hints(logged))
            if key not in envs:
                own = settings.model_copy(update={"scoring": scoring or settings.scoring})
                envs[key] = _make(own, "all" if settings.task_file else None, hints=key[1])
            env, held_out = envs[key]
            self._check(
                held_out, logged.task_id, "Make the log with `envtune eval --split train`, on a generated id"
            )
            if logged.excluded or not logged.success:
                self.left_out["the model did not pass"] += 1
                continue
            protocol = "messages" if logged.tools is not None else settings.protocol or "tags"
            check_choice(f"{log}: protocol", protocol, PROTOCOLS)
            rows = [*logged_rows(env, logged, protocol, self.per_reply)]
            digest = hashlib.sha256(json.dumps(rows).encode()).digest()
            if not rows:
                self.left_out["played again, it fails or goes otherwise"] += 1
            elif digest in seen:
                self.left_out["it is the same as an earlier one"] += 1
            else:
                seen.add(digest)
                yield rows

    def _check(self, held_out: HeldOut, task_id: str, fix: str) -> None:
        if not self.allow_held_out and (reason := held_out.reason(task_id)):
            raise UsageError(
                f"{task_id} is {reason}, and training on it would spoil the scores on it. "
                f"{fix}, or add --allow-held-out."
            )


def _make(settings: EnvSettings, split: str | None, hints: bool) -> tuple[TextEnv, HeldOut]:
    env = settings.model_copy(update={"protocol": "messages"}).make(split, hints=hints, reward="success")
    return env, HeldOut(settings, env.get_wrapper_attr("task_ids") is not None)
