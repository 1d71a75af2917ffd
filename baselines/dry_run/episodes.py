"""Plays the oracle through a model's template, tokenizer and parser, on each env of a recipe."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

from envtune_gym.agents.driver import Oracle, PolicyInput, TextEnv, Transcript, play
from envtune_gym.agents.evaluation import choose_tasks
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.agents.token_policy import TokenPolicy, TokenTrace
from envtune_gym.baselines.demonstrations import OracleSampler
from envtune_gym.baselines.dry_run.memory import Lengths
from envtune_gym.baselines.mix import held_out_tasks
from envtune_gym.baselines.recipe import Recipe
from envtune_gym.models.encoder import ChatEncoder
from envtune_gym.models.loading import context_size, stop_tokens
from envtune_gym.models.parsers import find_parser

# For each env: the generated tasks whose prompts are measured, and the tasks that the oracle plays.
GENERATED_TASKS, PLAYED_TASKS = 64, 8
_NO_LIMIT = 2**62


@dataclass(frozen=True)
class Survey:
    """What the tasks of one env come to, in the model's tokens.

    Attributes:
        prompts: By task id.
        episodes: The oracle's, by task id.
        misread: The tasks on which the oracle's replies did not come back from the parser as they went in.
        longest_reply: Of the oracle's.
        most_sampled: By a model that uses up every step and every reply's limit.
        most_tokens: In such an episode, if no result is longer than the oracle's longest.
    """

    held_out: bool
    prompts: Mapping[str, int]
    episodes: Mapping[str, int]
    misread: Sequence[str]
    longest_reply: int
    most_sampled: int
    most_tokens: int


class _Replayer(OracleSampler):
    def forget(self, row: int) -> None:
        """The oracle has no context to clear."""


def make_policy(recipe: Recipe, model: Any, tokenizer: Any) -> TokenPolicy:
    """It has no limit of context, so that an episode that would be cut shows its whole length."""
    chat = ChatEncoder(tokenizer, stop_tokens(model, tokenizer), recipe.sampling.template_args)
    parser = partial(find_parser, name=recipe.sampling.parser)
    return TokenPolicy(chat, recipe.sampling, partial(_Replayer, chat), parser, _NO_LIMIT)


def survey_envs(recipe: Recipe, policy: TokenPolicy) -> list[Survey]:
    return [_survey(*tasks, policy, recipe.sampling.max_reply_tokens) for tasks in _tasks(recipe)]


def lengths_of(surveys: Sequence[Survey], recipe: Recipe, model: Any) -> Lengths:
    context = context_size(model, recipe.sampling.max_context)
    training = [survey for survey in surveys if not survey.held_out]
    prompts = [min(size, context) for survey in training for size in survey.prompts.values()]
    episode = min(context, max(survey.most_tokens for survey in training))
    return Lengths(
        episode=episode,
        sampled=min(episode - min(prompts), max(survey.most_sampled for survey in training)),
        padded=episode + max(prompts) - min(prompts),
        held_out=min(context, max((survey.most_tokens for survey in surveys if survey.held_out), default=0)),
    )


def _tasks(recipe: Recipe) -> Iterator[tuple[TextEnv, list[str], bool]]:
    """Each env that the run would make, its tasks, and whether they are held out."""
    seen: list[EnvSettings] = []
    for stage in map(recipe.of_stage, range(len(recipe.curriculum))):
        for settings in stage.envs:
            if settings not in seen:
                seen.append(settings)
                env = settings.make("train")
                yield env, choose_tasks(env, None, GENERATED_TASKS), False
    validated = recipe.validation.tasks if recipe.validation.every else 0
    for split, count, test in (
        ("validation", validated, False),
        (recipe.evaluation.split, recipe.evaluation.tasks, True),
    ):
        for settings, task_ids in held_out_tasks(recipe, split, count, test=test):
            yield settings.make(split), task_ids, True


def _survey(env: TextEnv, task_ids: list[str], held_out: bool, policy: TokenPolicy, reply_limit: int) -> Survey:
    prompts, turns = {}, 0
    for task_id in task_ids:
        observation, info = env.reset(options={"task_id": task_id})
        prompts[task_id] = len(policy.prompt(*PolicyInput.first(observation, info)))
        turns = max(turns, info["num_turns"])
    # From the longest prompt down, in even strides.
    played = sorted(prompts, key=prompts.__getitem__, reverse=True)[:: max(1, len(prompts) // PLAYED_TASKS)]
    episodes, misread, replies, results = {}, [], [0], [0]
    for task_id in played[:PLAYED_TASKS]:
        (expected,), (got,) = (play([env], [task_id], own) for own in (Oracle(), policy))
        if _outcome(got) != _outcome(expected):
            misread.append(task_id)
        (trace,) = policy.traces
        episodes[task_id] = len(trace.prompt) + len(trace.completion)
        replies += _runs(trace, sampled=1)
        results += _runs(trace, sampled=0)
    assert env.spec is not None
    steps = turns * env.spec.kwargs["max_steps_per_turn"]
    most_tokens = max(prompts.values()) + steps * (reply_limit + max(results))
    return Survey(held_out, prompts, episodes, misread, max(replies), steps * reply_limit, most_tokens)


def _outcome(transcript: Transcript) -> object:
    calls = [[(call["name"], call["arguments"]) for call in step["calls"]] for step in transcript.steps]
    return calls, transcript.turn_scores


def _runs(trace: TokenTrace, sampled: int) -> list[int]:
    return [len([*run]) for own, run in groupby(trace.sampled) if own == sampled]
