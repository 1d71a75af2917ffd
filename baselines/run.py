"""One training run: test, train each stage, test again. It can be resumed."""

import gc
import time
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import disable_fsdp_ram_efficient_loading

from envtune_gym.agents.driver import Transcript
from envtune_gym.agents.local_model import LocalModelPolicy
from envtune_gym.baselines import ranks, vllm_sampler
from envtune_gym.baselines.comparison import Results, compare
from envtune_gym.baselines.held_out import HeldOut
from envtune_gym.baselines.recipe import Recipe
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.baselines.run_state import Reporter, RunState
from envtune_gym.baselines.stage import StageRun, weights_of
from envtune_gym.baselines.trainer import check_trackers
from envtune_gym.errors import UsageError, warn_once
from envtune_gym.models.loading import default_device, load_model


class Run:
    """Loads the model, and creates the run's folder unless it is to `resume`. `train` does the rest."""

    def __init__(self, recipe: Recipe, folder: RunFolder, report: Reporter, *, resume: bool = False) -> None:
        self._started = time.monotonic()
        stored, recipe = recipe, for_this_machine(recipe)
        self._recipe, self._folder, self._report = recipe, folder, report
        self._test_tasks = HeldOut(recipe, recipe.evaluation.split, recipe.evaluation.tasks, test=True)
        check_trackers(recipe)
        if recipe.training.vllm_memory:
            vllm_sampler.check_installed()
            if recipe.model.name:
                vllm_sampler.check_weight_names(recipe.model.name)
        # accelerate's default loads real weights in process 0 alone. The first test needs them in every
        # process, and TRL never sends the reference model's to the others.
        if ranks.use_fsdp():
            disable_fsdp_ram_efficient_loading()
        if resume:
            folder.lock()  # first, or the state could be out of date by the time it is used
        self.state = folder.read_state() if resume else RunState()
        if self.state.finished:
            raise UsageError(f"The run in {folder.path} has finished, so there is nothing to resume.")
        self._started -= self.state.seconds
        self._loaded = self._load() if recipe.model.name else None
        if self._loaded and not resume:
            _check_protocols(recipe, *self._loaded)
        self._engine: Any = None
        self.device = default_device()
        if not resume:
            folder.create(stored, self.device)

    def train(self) -> dict[str, Any] | None:
        """Return the comparison of before and after, unless the recipe has no test."""
        state, folder, stages = self.state, self._folder, len(self._recipe.curriculum)
        try:
            folder.roll_back(state, stages)
            if not self._recipe.model.name and not folder.warm_up.is_dir():
                folder.make_warm_up(self._recipe, self._report)
                self._commit()
            trainer = None
            while len(state.stages) < stages:
                trainer = None
                gc.collect()  # frees the last stage's model and optimizer, before the next are loaded
                trainer = self._train_stage()
            results = None
            if len(self._test_tasks):
                after = self._test("after", trainer or self._trainer_for_testing())
                if ranks.rank() == 0:
                    before = _by_decoding(folder.read_transcripts("before"), [*after])
                    results = compare(before, after, self._test_tasks.oracle())
                    folder.write_json("results", {"seconds": self._seconds(), **results})
            state.seconds = self._seconds()
            folder.finish(state)
        finally:
            folder.unlock()
        return results

    def _load(self) -> tuple[Any, Any]:
        """The model that the next stage starts from, or the last one ended with."""
        ended = len(self.state.stages)
        first = self._recipe.model.name or str(self._folder.warm_up.resolve())  # an adapter records it
        name = str(self._weights_of(ended - 1)) if ended else first
        return load_model(name, for_training=True, bf16=self._recipe.model.bf16)

    def _weights_of(self, stage: int) -> Path:
        last = stage == len(self._recipe.curriculum) - 1
        return self._folder.weights if last else self._folder.stage_weights(stage)

    def _stage(self, state: RunState) -> StageRun:
        if self._engine:
            self._engine.model = self._engine.accelerator = None  # or they would keep the last stage in memory
            gc.collect()
        loaded, self._loaded = self._loaded or self._load(), None
        stage = StageRun(self._recipe, self._folder, state, loaded, self._report, self._seconds, self._engine)
        self._engine = getattr(stage.trainer, "vllm_generation", None)
        return stage

    def _trainer_for_testing(self) -> Any:
        """For a run resumed in its final test. A trainer sets up the same precision and processes as before."""
        return self._stage(RunState()).trainer

    def _train_stage(self) -> Any:
        state, folder = self.state, self._folder
        stage = self._stage(state)
        trainer: Any = stage.trainer
        ranks.wait()  # until process 0 has made the folder
        if not state.tested_before:
            self._test("before", trainer)
            state.tested_before = True
            self._commit()
        try:
            stage.train()
        except BaseException:
            # Save the weights of an interrupted or failed run, if they are finite, so that it can be evaluated.
            # Shards can't be gathered now, since the other processes may be anywhere.
            whole = stage.has_trained and not trainer.is_fsdp_enabled
            if whole and all(torch.isfinite(part).all() for part in trainer.model.parameters()):
                folder.save_weights(folder.weights, *weights_of(trainer))
            raise
        folder.save_weights(self._weights_of(len(state.stages) - 1), *weights_of(trainer))
        self._commit()
        return trainer

    def _commit(self) -> None:
        self.state.seconds = self._seconds()
        self._folder.commit(self.state)
        ranks.wait()

    def _test(self, phase: str, trainer: Any) -> Results:
        label, total = f"Test {phase}", len(self._test_tasks)
        if not total:
            return {}
        self._report(label, 0, total, "")
        decodings = self._recipe.evaluation.decodings
        played = self._test_tasks.play(
            trainer, [*decodings.values()], lambda n: self._report(label, n, total, "")
        )
        results = {}
        for offset, (decoding, temperature) in enumerate(decodings.items()):
            self._folder.add_transcripts(phase, played[offset :: len(decodings)], temperature=temperature)
            results[decoding] = [transcript for _, transcript in played[offset :: len(decodings)]]
        return results

    def _seconds(self) -> float:
        return round(time.monotonic() - self._started, 1)


def for_this_machine(recipe: Recipe) -> Recipe:
    """A recipe for GPUs can be tried on a CPU, with a small model."""
    if not (recipe.hardware and recipe.training.vllm_memory) or torch.cuda.is_available():
        return recipe
    warn_once("This machine has no GPU, so the run samples without vLLM.")
    return recipe.model_copy(update={"training": recipe.training.model_copy(update={"vllm_memory": 0.0})})


def _check_protocols(recipe: Recipe, model: Any, tokenizer: Any) -> None:
    """Fail early if the model can't play `messages`, and warn if it could but the recipe doesn't ask."""
    policy = LocalModelPolicy(model, tokenizer, recipe.sampling, 0)
    protocols = {env.protocol for env in (*recipe.envs, *recipe.test_envs)}
    if "messages" in protocols:
        policy.use_tools()
    if None in protocols and policy.chat.template.takes_tools:
        warn_once(
            f"The recipe names no protocol, so it trains {recipe.model.name} on tags. For the model's own "
            'format of tool calls, set env.protocol = "messages".'
        )


def _by_decoding(transcripts: list[Transcript], decodings: list[str]) -> Results:
    """A test's log has all the episodes of one decoding, and then those of the next."""
    size = len(transcripts) // len(decodings)
    return {decoding: transcripts[index * size :][:size] for index, decoding in enumerate(decodings)}
