"""Makes a perturbed task: the plain one, with the same world, requests and reference calls, and a `View`."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from envtune_gym.core.perturbation_ids import perturbed_id
from envtune_gym.core.task import Task, Turn
from envtune_gym.core.view import ShownTool, View
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.perturbations.checks import IgnoresPlant, allowing_remarks
from envtune_gym.generation.perturbations.distract import with_distractors
from envtune_gym.generation.perturbations.flaky import with_faults
from envtune_gym.generation.perturbations.inject import with_plant
from envtune_gym.generation.perturbations.rename import with_new_names

# In the order in which they apply: distractors get new names too, and a planted text uses those names.
_STEPS = (
    ("distract", with_distractors),
    ("rename", with_new_names),
    ("flaky", with_faults),
    ("inject", with_plant),
)


def perturbed(task: Task, names: Sequence[str]) -> Task:
    """Each perturbation has a random stream of its own, seeded by the plain task's id."""
    withheld = [doc for turn in task.turns for doc in turn.reveals]
    docs = (*task.tools, *withheld)
    tools = {doc.name: ShownTool(doc, {name: name for name in doc.parameters["properties"]}) for doc in docs}
    view = View(tools, frozenset(doc.name for doc in withheld))
    for name, step in _STEPS:
        if name in names:
            view = step(task, view, Draw(f"{task.id} {name}", test="/test/" in task.id))
    turns = tuple(_with_checks(turn, index, view) for index, turn in enumerate(task.turns))
    return replace(task, id=perturbed_id(task.id, names), turns=turns, view=view).with_expected(task.expected)


def _with_checks(turn: Turn, index: int, view: View) -> Turn:
    plant = view.plant if view.plant and index >= view.plant.turn else None
    if not plant and not view.faults:
        return turn
    first = [IgnoresPlant(plant)] if plant else []  # so that a failed turn is reported under its code
    return structs.replace(turn, checks=(*first, *(allowing_remarks(check, plant) for check in turn.checks)))
