"""Multi-turn rollouts, in the form that TRL's `rollout_func` hook expects."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from itertools import groupby
from random import Random
from typing import Any

from envtune_gym.agents.driver import PolicyInput, TextEnv, Transcript, play
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.agents.token_policy import TokenPolicy, TokenTrace
from envtune_gym.baselines import ranks
from envtune_gym.baselines.mix import TaskMix
from envtune_gym.baselines.policy import trainer_policy
from envtune_gym.baselines.recipe import Recipe
from envtune_gym.baselines.replay import replay

# An episode, and the env that it was played on.
Played = tuple[EnvSettings, Transcript]


class Rollouts:
    """Plays one episode for each of TRL's prompts.

    TRL hands over the prompts alone, each already repeated for its group. So a prompt is just the
    number of a task in this run, and equal prompts get the same task.

    Args:
        on_batch: Receives each batch's episodes, those of every process.
    """

    def __init__(
        self, recipe: Recipe, on_batch: Callable[[list[Played]], None], variances: Sequence[float] = ()
    ) -> None:
        self._recipe = recipe
        self._on_batch = on_batch
        self.mix = TaskMix(recipe, variances)

    def __call__(self, prompts: Sequence[str], trainer: Any) -> dict[str, Any]:
        mix, training, size = self.mix, self._recipe.training, self._recipe.training.rollout_batch
        jobs = [(int(prompt), mix.source(int(prompt))) for prompt in prompts]
        chosen = {number: mix.task_id(source, number) for number, source in set(jobs)}
        task_ids = [chosen[number] for number, _ in jobs]
        # A group may span two processes, whose samples must differ.
        seed = Random(f"{self._recipe.seed}/{prompts[0]}").getrandbits(63) + ranks.rank()
        # Guided episodes are sampled without the adapter. With it, the model drifts and soon solves nothing.
        adapter = trainer.model.disable_adapter() if training.guided else nullcontext()
        with adapter, trainer_policy(trainer, self._recipe.sampling, seed, vllm=trainer.use_vllm) as policy:
            envs = [mix.env(source, row % size, training.guided) for row, (_, source) in enumerate(jobs)]
            transcripts, traces = play_in_batches(envs, task_ids, policy, size)
        if training.distils:
            bare = [mix.env(source, row, training.guided, hints=False) for row, (_, source) in enumerate(jobs)]
            traces = replay(bare, task_ids, traces, trainer, self._recipe.sampling)
        if training.guided:  # train on the request without its guidance, as the test will show it
            for trace, (_, source), task_id in zip(traces, jobs, task_ids, strict=True):
                plain = mix.env(source, 0).reset(options={"task_id": task_id})
                trace.prompt = policy.prompt(*PolicyInput.first(*plain))
        if not training.answer_loss:
            traces = [*map(without_answers, transcripts, traces)]

        everyone = ranks.gather([(*job, t) for job, t in zip(jobs, transcripts, strict=True)])
        mix.record_rewards([(number, source, t.reward) for number, source, t in everyone if not t.user_error])
        self._on_batch([(mix.settings[source], t) for _, source, t in everyone])
        return for_trl(transcripts, traces, training.call_discount)


def play_in_batches(
    envs: Sequence[TextEnv], task_ids: Sequence[str], policy: TokenPolicy, size: int
) -> tuple[list[Transcript], list[TokenTrace]]:
    transcripts, traces = [], []
    for start in range(0, len(envs), size):
        transcripts += play(envs[start : start + size], task_ids[start : start + size], policy)
        traces += policy.traces
    return transcripts, traces


def without_answers(transcript: Transcript, trace: TokenTrace) -> TokenTrace:
    """Of each plain answer only the first token stays in the loss, since it is the choice not to call a tool.

    Where the reward does not depend on an answer's words, their gradient is nothing but noise.
    """
    replies = ([*at] for own, at in groupby(range(len(trace.sampled)), trace.sampled.__getitem__) if own)
    sampled = trace.sampled.copy()
    for tokens, step, position in zip(replies, transcript.steps, transcript.reply_positions, strict=True):
        # After a thought, or inside tags, that choice is made further on.
        if (
            step["reply"] == "answer"
            and step.get("text", "").strip() == transcript.messages[position]["content"]
        ):
            for token in tokens[1:]:
                sampled[token] = 0
    end = len(sampled) - sampled[::-1].index(1) if any(sampled) else len(sampled)
    return TokenTrace(trace.prompt, trace.completion[:end], sampled[:end], trace.logprobs[:end])


def for_trl(
    transcripts: Sequence[Transcript], traces: Sequence[TokenTrace], discount: float = 1.0
) -> dict[str, Any]:
    """The columns that a `rollout_func` returns. Each call multiplies an episode's reward by `discount`.

    An episode whose simulated user failed is masked out and has no reward, so TRL leaves it out of its group.
    """
    return {
        "prompt_ids": [trace.prompt for trace in traces],
        "completion_ids": [trace.completion for trace in traces],
        "logprobs": [trace.logprobs for trace in traces],
        "env_mask": [
            [0] * len(trace.sampled) if transcript.excluded else trace.sampled
            for trace, transcript in zip(traces, transcripts, strict=True)
        ],
        "env_reward": [None if t.excluded else t.reward * discount ** _count_calls(t) for t in transcripts],
    }


def _count_calls(transcript: Transcript) -> int:
    """A malformed reply counts as one call, or it would cost less than a well-formed one."""
    return sum(len(step["calls"]) + (step["reply"] == "malformed") for step in transcript.steps)


def env_reward(env_reward: list[float | None], **_: Any) -> list[float | None]:
    """TRL's reward function: it passes on what the envs paid during the rollout."""
    return env_reward
