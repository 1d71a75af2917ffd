"""Finds out why a domain's requests can't make a task, by looking at many of them."""

from collections.abc import Callable, Iterator, Sequence

from envtune_gym.generation.conversation import Conversation
from envtune_gym.generation.request import Request
from envtune_gym.generation.request_errors import make_request
from envtune_gym.generation.scene import TaskSetup
from envtune_gym.generation.spec import DomainSpec

_STATES = 100
# What a level or a variant needs of one request: a test, its words, and the fix.
_NEEDS: dict[int | str, tuple[Callable[[Request], object], str, str]] = {
    0: (lambda r: len(r.calls) == 1, "just one call", "let the user sometimes give the id or value directly"),
    1: (
        lambda r: any(call.prerequisite for call in r.calls),
        "a `prerequisite` call",
        "put a look-up before its call, as in [prerequisite(...), call(...)]",
    ),
    "miss_param": (lambda r: r.gap, "a `gap`", "give it gap=Gap(vague, question, supply)"),
    "miss_func": (
        lambda r: r.withhold,
        "`withhold`",
        "give it withhold=(a tool that it can't be done without,)",
    ),
}


def sample_requests(spec: DomainSpec, setup: TaskSetup, turns: int) -> Iterator[tuple[str, Request]]:
    """What every function makes at each turn of many conversations, with the function's name."""
    for _ in range(_STATES):
        conversation = Conversation([spec], setup)
        for turn in range(turns):
            if not conversation.grow_to(turn):
                break
            for function in (*spec.requests, *(spec.follow_ups if turn else ())):
                if request := make_request(function, conversation.parts[0].scene):
                    yield function.__name__, request


def diagnose(specs: Sequence[DomainSpec], setup: TaskSetup, variant: str, length: int) -> str:
    """The rule that is broken, and the fix."""
    made = [each for spec in specs for each in sample_requests(spec, setup, 1)]
    if not made:
        return "Every request function returns None for a first state. Make `sample` give one that some suit."
    labels: dict[int | str, str] = {setup.level: f"Level {setup.level}", variant: variant}
    needs = {label: _NEEDS[key] for key, label in labels.items() if key in _NEEDS}
    names = {label: {name for name, r in made if suits(r)} for label, (suits, _, _) in needs.items()}
    for label, (_, what, fix) in needs.items():
        if not names[label]:
            return f"{label} needs a request with {what}, and none has that. Choose one, and {fix}."
    if len(needs) == 2 and not any(all(suits(r) for suits, _, _ in needs.values()) for _, r in made):
        (level, (_, first, _)), (_, (_, second, fix)) = needs.items()
        return (
            f"{level} with {variant} needs one request that has both {first} and {second}, since its task may "
            f"be that request alone. Take {min(names[level])}, which has the first, and {fix}."
        )
    if not any(Conversation(specs[:2], setup).grow_to(length, bridged=False) for _ in range(_STATES)):
        return (
            f"It has {length} requests, but before that many, every function returns None. "
            "Make `sample` give more records, or add a request that always suits."
        )
    return (
        f"Each of its {length} requests has to change the state or ask for a new result, and too few do. "
        "Add a request that changes the state, or more things to ask about."
    )
