"""Tries a spec out, to find the mistakes that only show when it runs."""

from collections import Counter

from envtune_gym.authoring import Draw, TaskSetup, ToolError
from envtune_gym.domains.services.formulas import Scope
from envtune_gym.domains.services.functions import Unsuitable
from envtune_gym.domains.services.initial_state import act_at_random
from envtune_gym.domains.services.request_kinds import RequestKind
from envtune_gym.domains.services.requests import Draft
from envtune_gym.domains.services.scene import ServiceScene
from envtune_gym.domains.services.schema import SpecError
from envtune_gym.domains.services.service import Service
from envtune_gym.domains.services.state import ServiceState
from envtune_gym.generation.people import sample_person

_STATES, _TRIES, _CALLS = 40, 12, 40


def try_out(service: Service, domain: type[ServiceState]) -> None:
    """Raise `SpecError` if a request never suits, a policy never forbids, or a conserved total changes."""
    draw = Draw("try out", test=False)
    setup = TaskSetup(draw, 2, False, sample_person(draw))
    try:
        scenes = [ServiceScene(service, domain, setup) for _ in range(_STATES)]
        for kind in service.kinds:
            _check_occurs(kind, scenes, forbidden=False)
            if kind.has_policy and kind.key.startswith("actions."):
                _check_occurs(kind, scenes, forbidden=True)
        for scene in scenes:
            _check_conserved(service, scene.state, draw)
    except Unsuitable as error:
        key, _, problem = str(error).partition(": ")
        raise SpecError(key, f"this formula has no value in a first state ({problem}).") from None


def _check_occurs(kind: RequestKind, scenes: list[ServiceScene], forbidden: bool) -> None:
    reasons = Counter[str]()
    for scene in scenes * _TRIES:
        try:
            Draft(scene, kind, forbidden=forbidden).request()
        except (Unsuitable, ToolError) as error:
            reasons[f"a step fails with {error.code}" if isinstance(error, ToolError) else str(error)] += 1
        else:
            return
    why = "; ".join(f"{reason} ({count} times)" for reason, count in reasons.most_common(3))
    what = "its policy never forbids it" if forbidden else "it never suits a first state"
    raise SpecError(kind.key, f"{what}: {why}. Correct that, or add records or `history` that it can use.")


def _check_conserved(service: Service, state: ServiceState, draw: Draw) -> None:
    def totals() -> dict[str, float]:
        return {name: total(Scope(state, {})) for name, total in service.conserved.items()}

    before = totals()
    for _ in range(_CALLS if before else 0):
        if act_at_random(action := draw.choice(list(service.actions.values())), state, draw, state.me):
            for name, total in (after := totals()).items():
                if total != before[name] and action.name not in service.spec.conserved[name].changed_by:
                    problem = f"{action.name} changes it from {before[name]} to {total}"
                    raise SpecError(
                        f"conserved.{name}", f"{problem}. Correct that, or list it in `changed_by`."
                    )
            before = after
