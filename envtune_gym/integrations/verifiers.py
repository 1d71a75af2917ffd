"""Any id as a taskset for verifiers' v1 API. verifiers finds it through the module `envtune_taskset`."""

import asyncio
import os
from collections.abc import Iterator
from itertools import count
from typing import Any, Self

import openai
import verifiers.v1 as vf
from pydantic import create_model, model_validator
from verifiers.v1.harnesses.utils.compaction import is_context_overflow

from envtune_gym.agents.chat_policy import _with_valid_arguments
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.core.text import Message, from_last_prompt
from envtune_gym.errors import EnvTuneError, UsageError
from envtune_gym.integrations.jobs import Job
from envtune_gym.integrations.relay import Relay

# `EnvSettings` is strict, so it can't take the strings of a command line itself.
_ARGUMENTS: dict[str, Any] = {
    name: (field.rebuild_annotation(), None)
    for name, field in EnvSettings.model_fields.items()
    if name not in ("id", "protocol")
}
_Arguments: Any = create_model("Arguments", __base__=vf.TasksetConfig, **_ARGUMENTS)
_KEPT = ("reward", "success", "format_score", "cut", "turn_scores", "turn_failures", "verdicts")


class EnvTuneConfig(_Arguments):
    env_id: str = "Mixed"
    """An id from `envtune list`, just its name, or your own domain's module."""
    split: str = "train"
    """train, validation, test, or all."""
    hints: bool = True
    """Follow errors with hints."""

    @property
    def settings(self) -> EnvSettings:
        return EnvSettings(id=self.env_id, protocol="messages", **self.model_dump(include=set(_ARGUMENTS)))

    @model_validator(mode="after")
    def _can_be_made(self) -> Self:
        if self.model_fields_set <= {"id"}:  # verifiers builds the defaults before it reads any flag
            return self
        try:
            self.settings.make(self.split)
        except EnvTuneError as error:  # verifiers shows only a ValueError without a traceback
            raise ValueError(str(error)) from None
        return self


class EnvTuneData(vf.TaskData):
    job: Job


class EnvTuneTask(vf.Task[EnvTuneData, vf.State, vf.TaskConfig]):
    @vf.reward(weight=1.0)
    async def progress(self, trace: Any) -> float:
        return _score(trace, "reward")

    @vf.reward(weight=0.0)
    async def success(self, trace: Any) -> float:
        return _score(trace, "success")

    @vf.reward(weight=0.0)
    async def format(self, trace: Any) -> float:
        return _score(trace, "format_score")

    @vf.metric
    async def cut(self, trace: Any) -> float:
        return _score(trace, "cut")


def _score(trace: Any, name: str) -> float:
    if "envtune" not in trace.info:
        raise UsageError("The taskset's own harness did not play this rollout. Leave out the harness's id.")
    return float(trace.info["envtune"][name])


class EnvTuneTaskset(vf.Taskset[EnvTuneTask, EnvTuneConfig]):
    def __init__(self, config: EnvTuneConfig) -> None:
        super().__init__(config)
        self._env = config.settings.make(config.split)
        self._suite = self._env.get_wrapper_attr("task_ids")
        self.INFINITE = self._suite is None

    def load(self) -> Iterator[EnvTuneTask]:
        config, env = self.config, self._env
        seeded = (env.reset(seed=seed) for seed in count())
        for messages, info in (
            seeded if self.INFINITE else (env.reset(options={"task_id": i}) for i in self._suite)
        ):
            name, (system, request, *_) = info["task_id"], (message["content"] for message in messages)
            job = Job(
                env=config.settings, split=config.split, task_id=name, hints=config.hints, reward="progress"
            )
            data = EnvTuneData(id=name, name=name, system_prompt=system, prompt=request, job=job)
            yield EnvTuneTask(data, config.task)


class EnvTuneHarness(vf.Harness[vf.HarnessConfig]):
    """Plays a whole episode in this process. verifiers' own loops would not show the env a malformed call."""

    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = NEEDS_CONTAINER = False

    async def launch(
        self, ctx: Any, trace: Any, runtime: Any, endpoint: str, secret: str, mcp_urls: Any, data: EnvTuneData
    ) -> Any:
        relay = Relay(data.job.make, data.job.task_id)
        messages: list[Message] = []
        http = openai.DefaultAsyncHttpxClient(trust_env=False)  # the endpoint is in this process: no proxy
        try:
            async with openai.AsyncOpenAI(
                base_url=endpoint, api_key=secret, timeout=None, http_client=http
            ) as api:
                while trace.stop_condition is None and (asked := await asyncio.wrap_future(relay.asked)):
                    if messages:
                        messages = [*(from_last_prompt(asked.messages) or (*messages, *asked.messages))]
                    else:  # verifiers' config may have replaced the system prompt
                        messages = [Message(role="system", content=data.system_prompt), *asked.messages[1:]]
                    reply = await _sample(api, ctx, trace, messages, asked.tools)
                    messages += [_with_valid_arguments(reply)] if reply else []
                    relay.send(reply)
        finally:  # verifiers cancels a rollout that is out of time, and then scores it
            relay.stop()
            transcript = await asyncio.wrap_future(relay.transcript)
            if transcript.excluded:
                raise EnvTuneError(f"This episode has no score: {transcript.user_error}")
            trace.info["envtune"] = {name: getattr(transcript, name) for name in _KEPT}
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


async def _sample(api: Any, ctx: Any, trace: Any, messages: list[Message], tools: Any) -> Any:
    """The model's reply; None if the context is full, or the rollout has met one of verifiers' limits."""
    try:
        done = await api.chat.completions.create(model=ctx.model, messages=messages, tools=tools or openai.omit)
    except openai.APIStatusError as error:
        if trace.stop_condition or is_context_overflow(error):
            return None
        raise
    choice, written = done.choices[0], done.usage.completion_tokens if done.usage else 0
    if choice.finish_reason == "length" and 0 < written < (ctx.sampling.max_tokens or 0) - 1:
        return None  # it is the context that ran out, so `envtune eval` would not play this reply either
    fields = choice.message.to_dict(exclude_none=True)
    return {"content": "", **{key: value for key, value in fields.items() if value != []}}


class EnvTuneEnvConfig(vf.SingleAgentEnvConfig):
    # verifiers' default is to rent a sandbox for each rollout.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())


class EnvTuneEnv(vf.Env[EnvTuneEnvConfig]):
    def __init__(self, config: EnvTuneEnvConfig) -> None:
        # By default, verifiers uploads every rollout to Prime Intellect's platform.
        os.environ.setdefault("PRIME_RUNS_MODE", "disabled")
        super().__init__(config)

    async def run(self, task: EnvTuneTask, agents: Any) -> None:
        await agents.agent.run(task)
