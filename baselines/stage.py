"""One stage of a run: its trainer, and what happens after each of its steps."""

import logging
from collections.abc import Callable
from math import ceil, isfinite
from statistics import fmean
from typing import Any

from transformers.trainer_callback import TrainerCallback

from envtune_gym.agents.evaluation import MAX_FORMAT_SCORE, summarize
from envtune_gym.baselines import ranks
from envtune_gym.baselines.curriculum import StageController, signs_of_collapse
from envtune_gym.baselines.held_out import HeldOut
from envtune_gym.baselines.recipe import Recipe
from envtune_gym.baselines.rollout import Played, Rollouts
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.baselines.run_state import Best, EndedStage, Reporter, RunState
from envtune_gym.baselines.trainer import build_sft_trainer, build_trainer
from envtune_gym.errors import EnvTuneError, UsageError

_log = logging.getLogger(__name__)
_TRL_METRICS = ("reward", "loss", "grad_norm", "kl", "entropy", "frac_reward_zero_std", "learning_rate")


class StageRun(TrainerCallback):
    """Trains the first stage that has not ended, from its checkpoint if it has one.

    Each stage has a trainer of its own. So it has a new optimizer, and the model that it starts from is its
    KL reference.

    Args:
        clock: Gives the seconds that the run has taken so far.
        engine: The vLLM engine of the stage before, if it had one.
    """

    def __init__(
        self,
        recipe: Recipe,
        folder: RunFolder,
        state: RunState,
        loaded: tuple[Any, Any],
        report: Reporter,
        clock: Callable[[], float],
        engine: Any = None,
    ) -> None:
        self._index = len(state.stages)
        self._stage, own = recipe.curriculum[self._index], recipe.of_stage(self._index)
        self._recipe, self._folder, self._state, self._report, self._clock = own, folder, state, report, clock
        self._label = f"Stage {self._index + 1}" if recipe.stages else "Training"
        self._validation = HeldOut(
            recipe, "validation", recipe.validation.tasks if recipe.validation.every else 0
        )
        self._batch: list[Played] = []
        self._rollouts = Rollouts(own, self._on_batch, state.variances)
        where = folder.trainer_folder(self._index)
        self._supervised = own.training.method == "sft"
        self.trainer: Any = (
            build_sft_trainer(own, *loaded, where, state.tasks_drawn)
            if self._supervised
            else build_trainer(own, *loaded, self._rollouts, where, state.tasks_drawn, engine)
        )
        self.trainer.callback_handler.callbacks.insert(0, self)  # before the trackers, which get its metrics

        steps, rules = own.training.steps, recipe.validation.model_dump(exclude={"every", "tasks"})
        self._controller = StageController(
            min(self._stage.min_steps, steps) if recipe.stages else steps, steps, **rules
        )
        self._reason: str | None = None
        self.has_trained = False
        for metrics in state.history:
            self._update_controller(metrics)

    def train(self) -> None:
        """Train to the stage's end and update the state. The caller saves the weights, and then the state."""
        state, training = self._state, self._recipe.training
        self._report(self._label, len(state.history), training.steps, "")
        checkpoint = self._folder.checkpoint(state)
        if any(checkpoint.glob("pytorch_model_fsdp*")) and not self.trainer.is_fsdp_enabled:
            raise UsageError(
                "This run's checkpoint is in FSDP's shards. Launch --resume as you launched the run."
            )
        self.trainer.train(str(checkpoint) if state.history else None)
        assert self._reason is not None
        first = state.step - len(state.history) + 1
        ended = EndedStage(name=self._stage.name, first_step=first, last_step=state.step, reason=self._reason)
        state.tasks_drawn += ceil(len(state.history) / training.updates_per_batch) * training.tasks_per_step
        state.stages, state.history, state.variances = [*state.stages, ended], [], []

    def on_log(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        logs = kwargs["logs"]
        if "loss" not in logs:  # the closing summary
            return
        step, run, training = state.global_step, self._state, self._recipe.training
        if not (isfinite(logs["loss"]) and isfinite(logs["grad_norm"])):
            raise EnvTuneError(
                f"The loss or its gradient is not finite at step {run.step + 1}, so training has stopped. Any "
                f"checkpoint in {self._folder.checkpoints} is from before. Try a lower learning rate."
            )
        summary = {"episodes": training.episodes_per_step} if self._supervised else _summary(self._batch)
        metrics = {"step": run.step + 1, "stage": self._stage.name, **summary}
        earlier = run.history[-1] if run.history else {}  # TRL gives a batch's metrics only at its first step
        metrics |= {name: logs.get(name, earlier.get(name)) for name in _TRL_METRICS}
        self.has_trained = True
        if len(self._rollouts.mix.settings) > 1:
            metrics["mix"] = self._rollouts.mix.shares
        validates = self._due(step, self._recipe.validation.every) or step == training.steps
        if validates and len(self._validation):
            metrics["validation"] = self._validate(run.step + 1)
        run.history.append(metrics)
        self._update_controller(metrics)
        metrics |= {"seconds": self._clock(), "warnings": self._warn(), "stage_ended": self._reason}
        self._folder.add_metrics(metrics)
        logs |= {f"env/{name}": value for name, value in summary.items() if value is not None}
        logs |= {f"validation/{name}": v for name, v in metrics.get("validation", {}).items() if v is not None}
        status = (
            "loss {loss:.3f}" if self._supervised else "success {success:.0%}, well formed {well_formed:.0%}"
        )
        self._report(self._label, step, training.steps, status.format_map(metrics))
        control.should_training_stop = self._reason is not None
        control.should_save = self._reason is None and self._due(step, training.checkpoint_every)

    def on_save(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        ranks.wait()  # each process writes a part of the checkpoint
        self._state.variances, self._state.seconds = self._rollouts.mix.variances.copy(), self._clock()
        self._folder.commit(self._state)

    def _on_batch(self, played: list[Played]) -> None:
        self._batch = played
        self._folder.add_transcripts("train", played, step=self._state.step + 1)

    def _due(self, step: int, every: int) -> bool:
        """`every` is rounded up to whole batches, since a checkpoint does not hold a batch's episodes."""
        updates = self._recipe.training.updates_per_batch
        return bool(every) and step % (ceil(every / updates) * updates) == 0

    def _validate(self, step: int) -> dict[str, Any]:
        played = self._validation.play(self.trainer, [0.0])
        self._folder.add_transcripts("validation", played, step=step)
        summary, best = _summary(played), self._state.best
        if best is None or summary["progress"] > best.progress:
            self._folder.save_weights(self._folder.best_at(step), *weights_of(self.trainer))
            self._state.best = Best(step=step, progress=summary["progress"])
        return summary

    def _update_controller(self, metrics: dict[str, Any]) -> None:
        """The stage is judged by what it rewards, on a scale from 0 to 1."""
        reward, scores = self._recipe.training.reward, metrics.get("validation")
        score = scores and (scores["format_score"] / MAX_FORMAT_SCORE if reward == "format" else scores[reward])
        self._reason = self._controller.step(metrics["grad_norm"], score)

    def _warn(self) -> list[str]:
        history, names = self._state.history, ("reward", "grad_norm", "frac_reward_zero_std", "well_formed")
        columns = ([metrics[name] for metrics in history if metrics.get(name) is not None] for name in names)
        signs = signs_of_collapse(*columns)
        for sign in signs:
            if ranks.rank() == 0 and (len(history) < 2 or sign not in history[-2]["warnings"]):
                _log.warning("Step %d: training may be collapsing: %s.", self._state.step, sign)
        return signs


def weights_of(trainer: Any) -> tuple[Any, Any, dict[str, Any] | None]:
    """The model, its tokenizer, and under FSDP its gathered weights. Every process has to call it."""
    gathered = trainer.accelerator.get_state_dict(trainer.model) if trainer.is_fsdp_enabled else None
    return trainer.model, trainer.processing_class, gathered


def _summary(played: list[Played]) -> dict[str, Any]:
    summary = summarize([transcript for _, transcript in played])
    # Progress as it is rewarded, which in a dialogue is the share of faults cleared.
    progress = [
        t.progress if t.partial_credit is None else t.partial_credit for _, t in played if not t.user_error
    ]
    return summary | {"success": summary["success"]["value"], "progress": fmean(progress)}
