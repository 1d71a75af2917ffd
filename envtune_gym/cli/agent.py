"""The agent that a command's `--model` names, and how it is prompted."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from envtune_gym.agents.api_tools import ApiToolsPolicy
from envtune_gym.agents.chat_policy import ChatPolicy
from envtune_gym.agents.driver import Oracle, Policy
from envtune_gym.agents.settings import EnvSettings, Sampling
from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.errors import UsageError, require_extra
from envtune_gym.models.chat_models import ChatSettings, chat_model, is_endpoint

MODELS = "a hub id, a folder of weights, a run folder, or MODEL@URL of an endpoint"

Like = Annotated[
    str | None,
    typer.Option(metavar="RECIPE", help="Take the protocol, tool docs, example and limits from this."),
]
Temperature = Annotated[float, typer.Option(min=0, max=100, help="0 is greedy.")]
MaxReplyTokens = Annotated[int | None, typer.Option(min=1, help="Default: 512, or the recipe's.")]
MaxContext = Annotated[int | None, typer.Option(min=1, help="Tokens before an episode is cut.")]
BatchSize = Annotated[int, typer.Option(min=1, help="Episodes played at once.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32, help="For a local model's sampling; tasks are fixed.")]


@dataclass(frozen=True)
class Agent:
    """A model with its settings. `trained_on` is the env of its run, or of the recipe given in `--like`."""

    model: str
    sampling: Sampling
    trained_on: EnvSettings | None

    @classmethod
    def named(
        cls,
        model: str,
        like: str | None,
        temperature: float,
        max_reply_tokens: int | None,
        max_context: int | None,
    ) -> "Agent":
        if max_context and is_endpoint(model):
            raise UsageError("An endpoint's context is set on its server. Leave out --max-context.")
        recipe = load_recipe(like) if like else None
        if not is_endpoint(model) and (run := RunFolder(Path(model))).holds_a_run:
            if not run.weights.is_dir():
                raise UsageError(
                    f"The run {model} has no weights: it is still going, or ended before its first step."
                )
            model, recipe = str(run.weights), recipe or run.read_recipe()
        sampling = recipe.sampling if recipe else Sampling()
        changes = {
            "temperature": temperature,
            "max_reply_tokens": max_reply_tokens or sampling.max_reply_tokens,
            "max_context": max_context or sampling.max_context,
        }
        return cls(model, sampling.model_copy(update=changes), recipe.env if recipe else None)

    def prompted(self, env: EnvSettings) -> EnvSettings:
        """The env with the agent's usual protocol and tool docs, unless it has its own."""
        usual = self.trained_on or env
        changes = {"protocol": env.protocol or usual.protocol, "tool_docs": env.tool_docs or usual.tool_docs}
        return env.model_copy(update=changes)

    def policy(self, seed: int, *, api_tools: bool = False) -> Policy:
        if api_tools and not is_endpoint(self.model):
            raise UsageError("--api-tools needs an endpoint. Give the model as MODEL@URL.")
        if self.model.lower() == "oracle":
            return Oracle()
        if is_endpoint(self.model):
            limits = {"temperature": self.sampling.temperature, "max_tokens": self.sampling.max_reply_tokens}
            model = chat_model("--model", self.model, settings=limits)
            assert isinstance(model, ChatSettings)
            return ApiToolsPolicy(model) if api_tools else ChatPolicy(model, self.sampling.example)
        require_extra("train", "Running a model")
        from envtune_gym.agents.local_model import LocalModelPolicy
        from envtune_gym.models.loading import load_model

        return LocalModelPolicy(*load_model(self.model), self.sampling, seed)
