"""The agent that a command's `--model` names, and how it is prompted."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from envtune_gym.agents.chat_policy import ChatPolicy
from envtune_gym.agents.driver import Oracle, Policy
from envtune_gym.agents.settings import EnvSettings, Sampling
from envtune_gym.baselines.recipe import Recipe
from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.cli.options import parse_settings
from envtune_gym.errors import UsageError, require_extra, validating
from envtune_gym.models.chat_models import ChatSettings, chat_model, is_endpoint

# Both are large, so that a reasoning model can finish thinking.
REPLY_TOKENS, _TIMEOUT_SECONDS = 4096, 600.0
MODELS = "a hub id, a folder of weights, a run folder, or MODEL@URL of an endpoint"

BatchSize = Annotated[int, typer.Option(min=1, help="Episodes played at once.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32, help="For a local model's sampling; tasks are fixed.")]


@dataclass(frozen=True)
class AgentOptions:
    """The options that say how a model is prompted and sampled."""

    like: Annotated[
        str | None,
        typer.Option(metavar="RECIPE", help="Take the protocol, tool docs, example and limits from this."),
    ] = None
    temperature: Annotated[float, typer.Option(min=0, max=100, help="0 is greedy.")] = 0.0
    max_reply_tokens: Annotated[
        int | None, typer.Option(min=1, help=f"Default: {REPLY_TOKENS}, or the recipe's.")
    ] = None
    max_context: Annotated[int | None, typer.Option(min=1, help="Tokens before an episode is cut.")] = None
    parser: Annotated[
        str | None,
        typer.Option(
            help="A local model's calls: hermes, qwen_xml, glm, llama, gpt_oss, json_list or python_list."
        ),
    ] = None
    template_args: Annotated[
        list[str] | None,
        typer.Option(
            "--template-arg", metavar="KEY=VALUE", help="For the chat template: enable_thinking=false."
        ),
    ] = None
    request: Annotated[
        list[str] | None,
        typer.Option("--request", metavar="KEY=VALUE", help="A field for each request: reasoning_effort=low."),
    ] = None


@dataclass(frozen=True)
class Agent:
    """A model with its settings.

    Attributes:
        recipe: That of its run, or the one given in `--like`.
        request: More fields for each request to its endpoint.
        default_limit: Nobody has chosen the limit of a reply's tokens.
        loaded: A local model and its tokenizer, once they are needed. Copies of the agent share them, since
            a model for each env would be freed late, and fill the memory.
    """

    model: str
    sampling: Sampling
    recipe: Recipe | None
    request: Mapping[str, Any] = field(default_factory=dict)
    default_limit: bool = False
    loaded: list[Any] = field(default_factory=list, repr=False, compare=False)

    @classmethod
    def named(cls, model: str, given: AgentOptions) -> "Agent":
        """The agent for `--model`. An option that is not given comes from its recipe, if it has one."""
        if is_endpoint(model) and (given.max_context or given.parser):
            what, flag = ("context", "--max-context") if given.max_context else ("parser", "--parser")
            raise UsageError(f"An endpoint's {what} is set on its server. Leave out {flag}.")
        if given.request and not is_endpoint(model):
            raise UsageError("--request needs an endpoint. Give the model as MODEL@URL.")
        recipe = load_recipe(given.like) if given.like else None
        if not is_endpoint(model) and (run := RunFolder(Path(model))).holds_a_run:
            if not run.weights.is_dir():
                raise UsageError(
                    f"The run {model} has no weights: it is still going, or ended before its first step."
                )
            model, recipe = str(run.weights), recipe or run.read_recipe()
        usual = recipe.sampling if recipe else Sampling(max_reply_tokens=REPLY_TOKENS)
        changes = {
            "temperature": given.temperature,
            "max_reply_tokens": given.max_reply_tokens or usual.max_reply_tokens,
            "max_context": given.max_context or usual.max_context,
            "parser": given.parser or usual.parser,
            "template_args": usual.template_args | parse_settings(given.template_args),
        }
        with validating():
            sampling = Sampling.model_validate(usual.model_dump() | changes)
        return cls(
            model, sampling, recipe, parse_settings(given.request), not recipe and not given.max_reply_tokens
        )

    def resuming(self, logged: Mapping[str, Any]) -> "Agent":
        """This agent with the reply limit of the log that is being resumed, unless a limit was chosen."""
        limit = logged.get("max_reply_tokens")
        if not (self.default_limit and isinstance(limit, int)):
            return self
        return replace(self, sampling=self.sampling.model_copy(update={"max_reply_tokens": limit}))

    def prompted(self, env: EnvSettings, logged: Mapping[str, Any] | None = None) -> EnvSettings:
        """The env with the agent's usual protocol and tool docs, unless it has its own.

        Args:
            logged: A line of the log that is being resumed, whose protocol goes on.
        """
        usual = self.recipe.env if self.recipe else env
        protocol = env.protocol or usual.protocol
        if not protocol and not self.recipe and self._is_local:
            was = logged.get("env") if logged else None
            takes_tools = was.get("protocol") == "messages" if isinstance(was, dict) else self._takes_tools()
            protocol = "messages" if takes_tools else None
        if self.sampling.parser and protocol != "messages" and self._is_local:
            raise UsageError("A parser reads a model's own format. Add --protocol messages, or leave it out.")
        if self.sampling.example and protocol == "messages":
            raise UsageError("That recipe's example shows a text protocol. Use the protocol tags or native.")
        return env.model_copy(update={"protocol": protocol, "tool_docs": env.tool_docs or usual.tool_docs})

    def policy(self, seed: int) -> Policy:
        if self.model.lower() == "oracle":
            return Oracle()
        sampling = self.sampling
        if is_endpoint(self.model):
            template = {"chat_template_kwargs": sampling.template_args} if sampling.template_args else {}
            settings = {
                "temperature": sampling.temperature,
                "max_tokens": sampling.max_reply_tokens,
                "timeout": _TIMEOUT_SECONDS,
                "request": {**template, **self.request},
            }
            model = chat_model("--model", self.model, settings=settings)
            assert isinstance(model, ChatSettings)
            return ChatPolicy(model, sampling.example)
        require_extra("train", "Running a model")
        from envtune_gym.agents.local_model import LocalModelPolicy
        from envtune_gym.models.loading import load_model

        if not self.loaded:
            self.loaded.extend(load_model(self.model, bf16=bool(self.recipe and self.recipe.model.bf16)))
        weights, tokenizer = self.loaded
        return LocalModelPolicy(weights, tokenizer, sampling, seed)

    @property
    def _is_local(self) -> bool:
        return self.model.lower() != "oracle" and not is_endpoint(self.model)

    def _takes_tools(self) -> bool:
        require_extra("train", "Running a model")
        from envtune_gym.models.encoder import ChatEncoder
        from envtune_gym.models.loading import load_tokenizer

        return ChatEncoder(load_tokenizer(self.model), None, self.sampling.template_args).template.takes_tools
