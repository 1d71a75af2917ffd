"""Plays an agent on an env's tasks for `envtune eval`, with a log that can be resumed."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from envtune_gym.agents import evaluation
from envtune_gym.agents.driver import TextEnv, Transcript
from envtune_gym.agents.logs import first_line, reopen_log, replace_episodes, write_lock
from envtune_gym.agents.rejudging import awaits_judge, rejudged
from envtune_gym.agents.scorecard import change_from_plain, scorecard
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.cli.agent import Agent
from envtune_gym.cli.terminal import progress_bars
from envtune_gym.core.perturbation_ids import perturbed_id
from envtune_gym.env import caveat
from envtune_gym.errors import EnvTuneError, warn_once
from envtune_gym.files import append_jsonl, slug
from envtune_gym.models.chat_models import is_endpoint, model_name
from envtune_gym.suites.bfcl.leaderboard import LeaderboardPrompt

# With this many episodes in a row lost to the server, it is not worth going on.
_DEAD_AFTER = 8


@dataclass(frozen=True)
class Evaluator:
    """Evaluates one agent on any env.

    Attributes:
        model: As the user named it.
        perturbations: The tasks are played plain, and again with each of these sets.
        like_leaderboard: The env is BFCL, and the model is shown what the leaderboard's run would show it.
        fail_fast: An episode ends at its first failed turn.
    """

    model: str
    agent: Agent
    tasks: int | None
    repeats: int
    batch_size: int
    hints: bool
    api_tools: bool
    seed: int
    perturbations: tuple[tuple[str, ...], ...] = ()
    like_leaderboard: bool = False
    fail_fast: bool = False

    def run_each(
        self, tracks: Mapping[str, tuple[EnvSettings, str]], folder: Path | None
    ) -> dict[str, dict[str, Any]]:
        """Evaluate several envs, given by name with their splits. Each gets a log in `folder`.

        An env that fails gives `{"failed": reason}`, so that the others' figures are kept. If the first one
        fails, there is nothing to keep and the settings are the likely cause, so its error is raised.
        """
        if folder:
            folder.mkdir(exist_ok=True)
        results: dict[str, dict[str, Any]] = {}
        for name, (settings, split) in tracks.items():
            try:
                results[name] = self.run(settings, split, folder and folder / f"{slug(name)}.jsonl", name)
            except EnvTuneError as error:
                if not results:
                    raise
                results[name] = {"failed": str(error)}
        return results

    def run(
        self, settings: EnvSettings, split: str, log: Path | None, label: str = "Evaluating"
    ) -> dict[str, Any]:
        """Evaluate one env, and return its settings and figures. Only what `log` lacks is played."""
        with write_lock(log) if log else nullcontext():
            logged = first_line(log) if log else {}
            agent = self.agent.resuming(logged)
            own = replace(self, agent=agent)
            figures = own._run(agent.prompted(settings, logged), split, log, label)
        for warning in own._warnings(figures):
            warn_once(warning)
        return figures

    def _run(self, settings: EnvSettings, split: str, log: Path | None, label: str) -> dict[str, Any]:
        def make_env() -> TextEnv:
            env = settings.make(split, hints=self.hints)
            env = LeaderboardPrompt(env) if self.like_leaderboard else env
            return evaluation.FailFast(env) if self.fail_fast else env

        env = make_env()
        if self.perturbations:  # an env that can't be perturbed says so before anything is played
            settings.model_copy(update={"perturb": list(self.perturbations[0])}).make(split)
        plain_ids = evaluation.choose_tasks(env, self.tasks)
        task_ids = [perturbed_id(plain, names) for names in ((), *self.perturbations) for plain in plain_ids]
        context: dict[str, Any] = {
            "model": model_name(self.model),
            "env": settings.model_dump(exclude_none=True),
            "split": split,
        }
        context |= self.model_settings

        transcripts: list[Transcript] = []
        excluded: set[str] = set()
        left = Counter(dict.fromkeys(task_ids, self.repeats))
        for transcript in _reopened(log, context, env, task_ids) if log and log.exists() else ():
            if transcript.excluded and not awaits_judge(transcript):
                excluded.add(transcript.task_id)
            elif left[transcript.task_id]:
                left[transcript.task_id] -= 1
                transcripts.append(transcript)
        if left.total():
            # With the first seed again, a resumed run would repeat its first tries.
            policy = self.agent.policy(self.seed + len(transcripts) * 2**32)
            play = partial(evaluation.evaluate, make_env, policy=policy, batch_size=self.batch_size)
            total = len(task_ids) * self.repeats
            with progress_bars() as report:
                report(label, len(transcripts), total, "")
                # Tasks that a server always refuses must not keep the others from being played.
                parts = (
                    [task for task in left.elements() if (task in excluded) == again] for again in (False, True)
                )
                for batch in (batch for part in parts for batch in play(part)):
                    transcripts += batch
                    if log:
                        append_jsonl(log, [transcript.as_json(**context) for transcript in batch])
                    if sum(bool(t.server_error) for t in transcripts[-_DEAD_AFTER:]) == min(_DEAD_AFTER, total):
                        fix = " Add --resume to go on." if log else ""
                        raise EnvTuneError(f"The server keeps failing: {batch[-1].server_error}{fix}")
                    report(label, len(transcripts), total, f"{sum(t.success for t in transcripts)} solved")
        figures = self._figures(transcripts, plain_ids)
        return context | figures | ({"caveat": note} if (note := caveat(env)) else {})

    def _figures(self, transcripts: list[Transcript], plain_ids: list[str]) -> dict[str, Any]:
        """Those of the plain tasks, with those of the perturbations under a key of their own."""

        def played_with(names: tuple[str, ...]) -> list[Transcript]:
            ids = {perturbed_id(plain, names) for plain in plain_ids}
            return [transcript for transcript in transcripts if transcript.task_id in ids]

        plain, perturbed = played_with(()), {}
        for names in self.perturbations:
            own = played_with(names)
            change = change_from_plain(plain, own, perturbed_id("", names))
            perturbed["+".join(names)] = scorecard(own, self.repeats) | change
        return scorecard(plain, self.repeats) | ({"perturbations": perturbed} if perturbed else {})

    @property
    def model_settings(self) -> dict[str, Any]:
        return {
            "hints": self.hints,
            "api_tools": self.api_tools,
            "like_leaderboard": self.like_leaderboard,
            "fail_fast": self.fail_fast or None,  # as in a log that is older than the flag
            "seed": self.seed,
            **self.agent.sampling.model_dump(),
            "request": dict(self.agent.request),
        }

    def _warnings(self, figures: dict[str, Any]) -> Iterator[str]:
        """Signs that a score says more about the settings than about the model."""
        if self.fail_fast:
            yield "With --fail-fast, progress counts only the turns before the first failure."
        if cut := figures["replies_cut"]:
            limit = self.agent.sampling.max_reply_tokens
            yield f"Replies that were cut at {limit} tokens: {cut}. Raise --max-reply-tokens."
        if figures["env"].get("protocol") != "messages":
            fix = "For the model's own format, use --protocol messages."
        elif is_endpoint(self.model):
            fix = "Check that the server has a tool-call parser for this model."
        else:
            fix = "If it writes calls in another format, name that with --parser."
        if unread := figures["unread_calls"]:
            yield f"Replies that looked like a tool call, and could not be read: {unread}. {fix}"
        if not figures["any_call"] and figures["rounds"] and self.model.lower() != "oracle":
            yield f"The model never made a tool call. {fix}"


def _reopened(log: Path, context: dict[str, Any], env: TextEnv, task_ids: list[str]) -> list[Transcript]:
    """A log's episodes, after another try at judging those whose judge failed. Each keeps its one line."""
    transcripts = reopen_log(log, context)
    records: dict[int, dict[str, Any]] = {}
    if waiting := [at for at, own in enumerate(transcripts) if awaits_judge(own) and own.task_id in task_ids]:
        try:
            with progress_bars() as report:
                for at in waiting:
                    report("Judging", len(records), len(waiting), "")
                    transcripts[at] = rejudged(env, transcripts[at])
                    records[at] = transcripts[at].as_json(**context)
        finally:  # Ctrl-C must not lose the verdicts so far
            replace_episodes(log, records)
    return transcripts
