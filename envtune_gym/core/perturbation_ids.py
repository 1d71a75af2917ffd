"""The names of the perturbations, and the suffix that they add to a task's id, as in `.../7+rename+flaky`."""

import re
from collections.abc import Iterable

from envtune_gym.errors import UsageError, check_choice

PERTURBATIONS = ("rename", "distract", "flaky", "inject")
_SUFFIX = re.compile("(.*?)" + "".join(rf"(?:\+({name}))?" for name in PERTURBATIONS), re.DOTALL)


def checked_perturbations(perturb: object) -> tuple[str, ...]:
    """The names in a `perturb` argument, each once, in the order of an id."""
    if perturb is None:
        return ()
    if not isinstance(perturb, list | tuple):
        raise UsageError(f"perturb={perturb!r} is not valid. Pass a list, such as ['rename', 'flaky'].")
    for name in perturb:
        check_choice("perturb", name, PERTURBATIONS)
    return tuple(name for name in PERTURBATIONS if name in perturb)


def perturbed_id(plain_id: str, names: Iterable[str]) -> str:
    return "+".join([plain_id, *names])


def split_id(task_id: str) -> tuple[str, tuple[str, ...]]:
    """The plain task's id, and the perturbations."""
    if not task_id.endswith(PERTURBATIONS) or not (found := _SUFFIX.fullmatch(task_id)):
        return task_id, ()
    return found[1], tuple(filter(None, found.groups()[1:]))
