"""Trains and tests what an experiment's folder still lacks, each run in a process of its own."""

import multiprocessing
import os
import shutil
import signal
import sys
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from envtune_gym.agents.driver import Policy
from envtune_gym.agents.evaluation import choose_tasks, evaluate
from envtune_gym.agents.trivial_policies import TrivialPolicy, no_call
from envtune_gym.baselines.ablation.experiment import START, Experiment, Test
from envtune_gym.baselines.ablation.folder import ExperimentFolder
from envtune_gym.baselines.recipe import Recipe
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.baselines.run_state import Reporter
from envtune_gym.errors import EnvTuneError
from envtune_gym.files import append_jsonl, atomic
from envtune_gym.protocols import PROTOCOLS


def complete(experiment: Experiment, folder: ExperimentFolder, jobs: int, report: Reporter) -> dict[str, str]:
    """Returns the error of each run that failed. The others go on, since an arm may be expected to diverge."""
    without_model = next((recipe for recipe in experiment.arms.values() if not recipe.model.name), None)
    if without_model and not folder.warm_up.is_dir():
        RunFolder(folder.path).make_warm_up(without_model, report)
    # Seed by seed, so that an experiment that is cut short still has every arm.
    runs = [(START, 0), *((arm, seed) for seed in experiment.seeds for arm in experiment.arms)]
    waiting = [run for run in runs if not all(folder.episodes(*run, t).exists() for t in experiment.tests)]
    context = multiprocessing.get_context("spawn")
    failures: dict[str, str] = {}
    running: dict[Any, tuple[str, Any]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                (arm, seed), (ours, theirs) = waiting.pop(0), context.Pipe(duplex=False)
                process = context.Process(target=_work, args=(experiment, folder, arm, seed, jobs, theirs))
                process.start()
                theirs.close()
                running[ours] = arm if arm == START else f"{arm}, seed {seed}", process
            pipe: Any
            for pipe in wait(running):
                name, process = running[pipe]
                try:
                    message = pipe.recv()
                except EOFError:
                    process.join()
                    del running[pipe]
                    if process.exitcode:
                        failures.setdefault(name, f"Its process ended with the status {process.exitcode}.")
                    continue
                if isinstance(message, str):
                    failures[name] = message
                else:
                    report(f"{name}: {message[0]}", *message[1:])
    finally:
        for _, process in running.values():
            process.kill()  # a run can go on from its last checkpoint, whenever it is killed
            process.join()
    return failures


def _work(
    experiment: Experiment, folder: ExperimentFolder, arm: str, seed: int, jobs: int, pipe: Connection
) -> None:
    """Train and test one run, and send progress or an error down the pipe. A broken pipe ends the process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if jobs > 1:  # threads that fight for cores are far slower than fewer of them
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) // jobs)))
    recipe = experiment.arms.get(arm) or next(iter(experiment.arms.values()))
    model = recipe.model.model_copy(update={"name": recipe.model.name or str(folder.warm_up.resolve())})
    recipe = recipe.model_copy(update={"seed": seed, "model": model})
    try:
        if arm == START:
            for test in experiment.tests:
                idle = TrivialPolicy(no_call, PROTOCOLS[test.env(recipe).protocol or "tags"])
                _play(idle, test, recipe, folder.floor(test), lambda done, total: None)
        weights = model.name if arm == START else _train(recipe, folder.run(arm, seed), pipe)
        _test(weights, recipe, experiment, partial(folder.episodes, arm, seed), pipe)
    except BrokenPipeError:
        sys.exit(1)
    except (EnvTuneError, OSError) as error:
        pipe.send(str(error))


def _train(recipe: Recipe, run: RunFolder, pipe: Connection) -> str:
    from envtune_gym.baselines.run import Run

    if not run.holds_a_run:  # a kill may have left it half made
        shutil.rmtree(run.path, ignore_errors=True)
    if not run.read_state().finished:
        Run(recipe, run, lambda *message: pipe.send(message), resume=run.holds_a_run).train()
    return str(run.weights)


def _test(
    weights: str, recipe: Recipe, experiment: Experiment, path_of: Callable[..., Any], pipe: Connection
) -> None:
    """Play each of the experiment's tests that has no log yet, greedily and without hints."""
    from envtune_gym.agents.local_model import LocalModelPolicy
    from envtune_gym.models.loading import load_model

    loaded = load_model(weights, bf16=recipe.model.bf16)
    for test in experiment.tests:
        limit = {"max_reply_tokens": test.max_reply_tokens or recipe.sampling.max_reply_tokens}
        policy = LocalModelPolicy(*loaded, recipe.sampling.model_copy(update=limit), 0, [0.0])
        _play(policy, test, recipe, path_of(test), partial(_send_progress, pipe, test.name))


def _send_progress(pipe: Connection, label: str, done: int, total: int) -> None:
    pipe.send((label, done, total, ""))


def _play(policy: Policy, test: Test, recipe: Recipe, path: Path, report: Callable[[int, int], None]) -> None:
    if path.exists():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    env, done = test.env(recipe), 0
    make = partial(env.make, test.split)
    task_ids = choose_tasks(make(), test.tasks)
    with atomic(path) as scratch:
        for batch in evaluate(make, task_ids, policy, recipe.evaluation.batch_size):
            append_jsonl(scratch, (t.as_json(env=env.model_dump(exclude_none=True)) for t in batch))
            done += len(batch)
            report(done, len(task_ids))
