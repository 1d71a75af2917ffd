"""`envtune verl`: exports a recipe for verl."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.cli import options
from envtune_gym.cli.terminal import say
from envtune_gym.integrations.verl_export import can_fuse, export_recipe, unused_settings


def verl(
    output: Annotated[Path, typer.Option(help="A new folder, which every node can reach.")],
    recipe: Annotated[str, typer.Argument(help="A built-in recipe's name, or a TOML file.")] = "paper",
    model: Annotated[str | None, typer.Option(help="Sets model.name.")] = None,
    settings: options.RecipeSettings = None,
) -> None:
    """Write a recipe's stages as datasets and configs for verl."""
    overrides = options.recipe_overrides(settings, model)
    chosen = load_recipe(recipe, overrides, try_env=True)
    options.check_new(output)
    names = export_recipe(chosen, output)
    say(f"Wrote {output}. Run these in order; trainer.nnodes=N and trainer.n_gpus_per_node=N choose the GPUs:")
    folder = shlex.quote(str(output.resolve()))
    for name in names:
        say(f"  python -m verl.trainer.main_ppo --config-path {folder} --config-name {name}")
    say("Each stage runs its most steps. If you end one sooner, give the next actor_rollout_ref.model.path.")
    if unused := unused_settings(chosen):
        say(f"These settings have no effect in verl: {', '.join(unused)}.")
    if not can_fuse(chosen.model.name):
        say(
            "This model keeps whole logits, which takes much more memory. If it neither scales, caps nor "
            "biases them, add actor_rollout_ref.model.use_fused_kernels=true."
        )
    if not Path(chosen.model.name).expanduser().is_dir():
        say(
            f"The model needs a context of {chosen.sampling.max_context} tokens; else set sampling.max_context."
        )
