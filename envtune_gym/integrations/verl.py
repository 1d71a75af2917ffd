"""An agent loop for verl, which plays the rows that `envtune verl` exports."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any
from uuid import uuid4

from envtune_gym.errors import EnvTuneError, UsageError, require_extra

require_extra("verl", "verl's agent loop")

from verl.experimental.agent_loop.agent_loop import AgentLoopBase, AgentLoopMetrics, AgentLoopOutput

from envtune_gym.agents.driver import play
from envtune_gym.agents.settings import Sampling
from envtune_gym.agents.token_policy import TokenPolicy
from envtune_gym.integrations.jobs import Job, read_job
from envtune_gym.integrations.verl_parser import verl_parser
from envtune_gym.models.encoder import ChatEncoder
from envtune_gym.models.token_source import Sample

__all__ = ["EnvTuneLoop"]

_TRIES = 3
# verl divides by a group's deviation plus 1e-6, in float32. Equal rewards such as 2/3 would get advantages of
# 0.06 from the rounding of their mean. On this grid the mean is exact, for groups of up to 512.
_REWARD_GRID = 2**14


class _Unscored(Exception):
    """The simulated user or the token server failed, so the episode has no score."""


class EnvTuneLoop(AgentLoopBase):
    """Plays one episode. The env's tokens are masked out, and its rewards' sum is the episode's score."""

    async def run(self, sampling_params: dict[str, Any], **kwargs: Any) -> AgentLoopOutput:
        row = kwargs.get("extra_info") or {}
        job = read_job(row.get("job"), "Write the dataset with `envtune verl`.")
        sampling = Sampling.model_validate_json(row.get("sampling") or "{}")
        # The driver blocks, as does a user's model. The default pool would let only a few episodes run at once.
        thread = ThreadPoolExecutor(1)
        try:
            # Any stand-in reward would be wrong, and raising costs the group an episode, or ends the run.
            for _ in range(_TRIES):
                server = _Server(self.server_manager, sampling_params)
                try:
                    return await asyncio.wrap_future(
                        thread.submit(copy_context().run, self._play, job, sampling, server)
                    )
                except _Unscored as error:
                    cause = str(error)
                    logging.getLogger(__name__).warning("%s has no score: %s", job.task_id, cause)
                finally:
                    server.closed = True
        finally:
            thread.shutdown(wait=False)
        raise EnvTuneError(f"{job.task_id} had no score in {_TRIES} tries. The last time: {cause}")

    def _play(self, job: Job, sampling: Sampling, server: "_Server") -> AgentLoopOutput:
        limits, start = self.rollout_config, time.perf_counter()
        chat = ChatEncoder(self.tokenizer, None, {**self.apply_chat_template_kwargs, **sampling.template_args})
        # SGLang keeps the last position free.
        context = min(sampling.max_context, (limits.max_model_len or sampling.max_context + 1) - 1)
        parser = partial(
            verl_parser, name=sampling.parser, configured=limits.multi_turn.format, loop=server.loop
        )
        policy = TokenPolicy(chat, sampling, lambda _: server, parser, context, limits.response_length)
        (transcript,), (trace,) = play([job.make()], [job.task_id], policy), policy.traces
        if transcript.excluded:
            raise _Unscored(transcript.user_error)
        if len(trace.prompt) > limits.prompt_length or not trace.completion:
            raise UsageError(
                f"The prompt of {job.task_id} is too long. Raise data.max_prompt_length, which is "
                f"{limits.prompt_length}, and rollout.max_model_len, or use compact tool docs."
            )
        scores = {"acc": transcript.success, "progress": transcript.progress, "cut": transcript.cut}
        return AgentLoopOutput(
            prompt_ids=trace.prompt,
            response_ids=trace.completion,
            response_mask=trace.sampled,
            response_logprobs=trace.logprobs if server.has_logprobs else None,
            reward_score=round(transcript.reward * _REWARD_GRID) / _REWARD_GRID,
            num_turns=2 * len(transcript.steps),
            metrics=AgentLoopMetrics(
                generate_sequences=server.seconds, tool_calls=time.perf_counter() - start - server.seconds
            ),
            extra_fields={
                "reward_extra_info": {name: float(score) for name, score in scores.items()},
                # The versions of the weights that played, by which verl measures staleness.
                "min_global_steps": min(server.versions, default=None),
                "max_global_steps": max(server.versions, default=None),
            },
        )


class _Server:
    """verl's token servers, as the source of one episode's tokens. It is made on the event loop."""

    def __init__(self, client: Any, sampling_params: Mapping[str, Any]) -> None:
        self._client, self._params = client, sampling_params
        self.loop = asyncio.get_running_loop()
        self._request_id = uuid4().hex  # keeps the episode on the server that has its prefix cached
        self._tokens: list[int] = []
        self.versions: list[int] = []
        self.seconds = 0.0
        self.has_logprobs = True
        self.closed = False

    def sample(self, feed: Mapping[int, Sequence[int]], budgets: Mapping[int, int]) -> dict[int, Sample]:
        if not feed or self.closed:
            return {}
        self._tokens += feed[0]
        start = time.perf_counter()
        request = self._client.generate(
            request_id=self._request_id,
            prompt_ids=self._tokens.copy(),
            sampling_params={**self._params, "max_tokens": budgets[0]},
        )
        output = asyncio.run_coroutine_threadsafe(request, self.loop).result()
        self.seconds += time.perf_counter() - start
        if not output.token_ids or output.stop_reason in ("aborted", "abort"):
            raise _Unscored("The token server broke off a reply.")
        self._tokens += output.token_ids
        versions = (output.extra_fields.get(f"{end}_global_steps") for end in ("min", "max"))
        self.versions += [version for version in versions if version is not None]
        self.has_logprobs &= bool(output.log_probs)
        return {0: Sample(list(output.token_ids), list(output.log_probs or [0.0] * len(output.token_ids)))}
