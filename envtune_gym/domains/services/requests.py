"""Makes one request of a kind: picks values that suit, solves it on a copy of the state, and words it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from msgspec import structs

from envtune_gym.authoring import Call, Fact, Request, ToolError
from envtune_gym.domains.services import values, wording
from envtune_gym.domains.services.formulas import Reads, Scope, Step
from envtune_gym.domains.services.functions import Unsuitable
from envtune_gym.domains.services.lookups import Lookups
from envtune_gym.domains.services.request_kinds import RequestKind
from envtune_gym.domains.services.scene import ServiceScene
from envtune_gym.domains.services.state import ServiceState, records_in
from envtune_gym.domains.services.tables import PLACEHOLDER
from envtune_gym.generation.wording import OPTIONAL, listing, sentence

_TRIES = 12
# A turn has 20 steps by default, and an agent needs some to spare.
MOST_CALLS = 12
_REASON, _CORRECTION = 0.3, 0.1
_PRONOUN = re.compile(r"\b(?:they|their|them|it|its|he|she|his|her|this|that|these|those)\b", re.IGNORECASE)


class _Forbidden(Exception):
    """A step goes against the policy, whose text is the message."""


class Draft:
    """One attempt at a request. Making it raises `Unsuitable` or `ToolError` if the picked values don't suit.

    Args:
        back: A picked name, and the record from the request before that it refers back to.
        forbidden: The request has to be one that the policy forbids.
        after: A request in the same message, which is carried out first.

    Attributes:
        state: As its steps leave it.
    """

    state: ServiceState
    lookups: Lookups

    def __init__(
        self,
        scene: ServiceScene,
        kind: RequestKind,
        back: Mapping[str, str] = {},
        forbidden: bool = False,
        after: "Draft | None" = None,
    ) -> None:
        self._scene, self._kind, self._back = scene, kind, back
        self._start: ServiceState = after.state if after else scene.state
        self._picked = self._pick(back)
        self._check_first_step(forbidden)
        self.lookups = Lookups(after.lookups.seen if after else scene.seen)
        self.phrases = wording.Phrases(scene, self._start, self.lookups)
        self._wording = scene.say(*kind.spec.ask)
        self._words = {name: self._phrase(name) for name in PLACEHOLDER.findall(self._wording)}
        self.state, self._scope, self.policy = self._solve(self._picked, self.lookups, forbidden)
        if not 0 < len(self.lookups.calls) <= MOST_CALLS:
            raise Unsuitable(f"it takes no call, or more than {MOST_CALLS}")

    def _pick(self, fixed: Mapping[str, Any]) -> Scope:
        kind, state, draw = self._kind, self._start, self._scene.draw
        picked = {
            name: fixed[name] if name in fixed else values.sample(v, state, draw)
            for name, v in kind.picks.items()
        }
        if state.me and state.me in picked.values():
            raise Unsuitable("the user would speak of themselves by name")
        if not kind.where(scope := Scope(state, picked)):
            raise Unsuitable("`where` is false")
        for name, formula in kind.lets.items():
            if name not in scope:
                scope[name] = formula(scope)
        return scope

    def _check_first_step(self, forbidden: bool) -> None:
        """Most attempts fail here, before any time has gone into a copy of the state or into words."""
        if self._kind.steps and isinstance(step := self._kind.steps[0](self._picked), Step):
            if None in step.arguments.values():
                raise Unsuitable("a step lacks an argument")
            action = self._scene.service.actions[step.action]
            action.check(scope := Scope(self._start, step.arguments))
            if action.policies and all(allows(scope) for _, allows in action.policies) == forbidden:
                raise Unsuitable("the policy allows it" if forbidden else "the policy forbids it")

    def _phrase(self, name: str) -> str:
        value = self._kind.types[name]
        if value and name in self._back:
            return self.phrases.referring_back(self._scene.service.tables[value.record], self._back[name])
        return self.phrases.of(self._picked[name], value)

    def _solve(
        self, picked: Scope, lookups: Lookups | None, forbidden: bool
    ) -> tuple[ServiceState, Scope, str]:
        """Take the steps on a copy. Gives that, the names' values, and the policy that forbids it, if any."""
        kind, reads = self._kind, Reads() if lookups else None
        state = self._start.working_copy() if kind.changes else self._start
        scope = Scope(state, {name: picked[name] for name in kind.given} if lookups else picked, reads)
        for name, formula in kind.hidden_lets.items():
            if name not in scope:
                scope[name] = formula(scope)
        try:
            for formula in kind.steps:
                found = formula(scope)
                for step in filter(None, found if isinstance(found, list) else [found]):
                    self._take(step, scope, lookups)
        except _Forbidden as policy:
            if not forbidden or state != self._start:
                raise Unsuitable("the policy forbids it") from None
            return state, scope, str(policy)
        if forbidden or (kind.changes and state == self._start):
            raise Unsuitable("the policy allows it" if forbidden else "it would change nothing")
        if reads and kind.steps:  # only what `tell` reads from now on has to be looked up again
            reads.needed, reads.last = {}, None
        scope.update({name: formula(scope) for name, formula in kind.tell.items()})
        if lookups and reads and kind.tell:
            self._require(lookups, reads, state, whole=True)
        return state, scope, ""

    def _take(self, step: Step, scope: Scope, lookups: Lookups | None) -> None:
        if not isinstance(step, Step) or None in step.arguments.values():
            raise Unsuitable("a step is no call, or lacks an argument")
        action, state, reads = self._scene.service.actions[step.action], scope.state, scope.reads
        if action.policies:
            action.check(Scope(state, step.arguments))  # a request is refused for the policy alone
        for text, allows in action.policies:
            if not allows(Scope(state, step.arguments, reads)):
                if lookups and reads:
                    self._require(lookups, reads, state, whole=False)
                raise _Forbidden(text)
        if lookups and reads:
            lookups.cover(reads, state)
        result = action.run(Scope(state, step.arguments))
        scope.update({name: result[name] for name in action.returns})
        shown = records_in(result)
        scope["last"] = shown[0]["id"] if shown else None
        if lookups:
            arguments = {action.parameters[arg]: value for arg, value in step.arguments.items()}
            lookups.add_change(Call(action.name, arguments, self._kind.changes and not action.changes), shown)
            given = [(v.record, step.arguments[arg]) for arg, v in action.args.items() if v.record]
            for record, record_id in [
                *given,
                *([(action.about.record, scope["last"])] if action.about and shown else []),
            ]:
                self.phrases.mentioned.setdefault(record, set()).add(record_id)

    def _require(self, lookups: Lookups, reads: Reads, state: ServiceState, whole: bool) -> None:
        """The agent has to see the records that an answer is made of, or the one that decides a refusal."""
        lookups.cover(reads, state)
        needed = (reads.needed if whole else {}) | dict([reads.last] if reads.last else [])
        needed = {key: table for key, table in needed.items() if key in state.tables[table.name]}
        is_news = not needed.keys() <= self._scene.seen.keys()
        if is_news and lookups.calls and lookups.calls[-1].name not in self._scene.service.actions:
            lookups.require(needed)
        elif not whole or not self._kind.steps:
            raise Unsuitable("it takes no look at a record that is new to the agent")

    def request(self, plain: bool = False) -> Request:
        """With `plain`, it has no reason, correction or gap, as it is to be joined to another."""
        scene, kind, draw = self._scene, self._kind, self._scene.draw
        frame, words = wording.frame(scene, self._wording), self._words
        if not plain and kind.spec.because and draw.chance(_REASON):
            reason = scene.say(*kind.spec.because).replace("{", "{{").replace("}", "}}")
            first = not _PRONOUN.search(reason) and draw.chance(0.6)  # "They rang." can't open a message
            frame = f"{reason} \0{frame}" if first else f"\0{frame} {reason}"

        def written(words: dict[str, str], without: str = "") -> str:
            before, _, own = frame.rpartition("\0")
            return before.format() + wording.as_sentence(own, wording.fill(self._wording, words, without))

        text = written(words)
        if not plain and scene.level > 1 and draw.chance(_CORRECTION) and (slip := self._slip(text)):
            [(slipped, wrong)] = slip.items()
            text = f"{written(words | slip)} {wording.correction(draw, wrong, words[slipped])}"
        facts = () if self.policy else self._facts(text)
        gap = None
        if not plain and not self.policy and scene.variant == "miss_param" and (name := self._open_value()):
            gap = wording.gap_for(scene, written(words, name), name, kind, words[name])
        subject = {table: min(ids) for table, ids in self.phrases.mentioned.items() if len(ids) == 1}
        return Request(
            text,
            self.lookups.calls,
            gap=gap,
            withhold=() if self.policy else self._withheld(),
            subject=subject,
            facts=facts,
            answer=self._answer(facts),
            forbidden=bool(self.policy),
        )

    def touched_values(self) -> set[object]:
        """What a report of this change may name: the values of its records, and the labels they link to."""
        tables, ids = self._scene.service.tables, set().union(*self.phrases.mentioned.values())
        found = {
            value
            for name, rows in self.state.tables.items()
            for key, row in rows.items()
            if key in ids or row != self._start.tables[name].get(key)
            for value in row.values()
        }
        linked = ((name, key) for name, rows in self.state.tables.items() for key in rows if key in found)
        return found | {wording.label_of(tables[name], key, self.state) for name, key in linked}

    def _slip(self, text: str) -> dict[str, str]:
        """Another value for one of the picks, which the user will take back."""
        kind, draw = self._kind, self._scene.draw
        names = [name for name in self._words if name in kind.picks and not kind.picks[name].record]
        if not names:
            return {}
        value = kind.picks[name := draw.choice(names)]
        other = values.sample(value, self._start, draw)
        wrong = values.in_words(other, value, self._start, draw)
        return {name: wrong} if other not in self._picked.values() and wrong not in text else {}

    def _open_value(self) -> str:
        """An optional value that the agent could not work out, because another would suit as well."""
        scene, draw = self._scene, self._scene.draw
        parts = OPTIONAL.findall(self._wording)
        for whole, vague in draw.sample(parts, len(parts)):
            name = PLACEHOLDER.findall(whole)[0]
            # Later in a conversation, "that room" would point at one from an earlier request.
            if name in self._back or (self._kind.picks[name].record and not scene.opening and "that" in vague):
                continue
            others = {each: self._picked[each] for each in self._kind.picks if each != name}
            for _ in range(_TRIES):
                with suppress(Unsuitable, ToolError):
                    if (picked := self._pick(others))[name] != self._picked[name]:
                        self._solve(picked, None, forbidden=False)
                        return str(name)
        return ""

    def _withheld(self) -> tuple[str, ...]:
        last = self.lookups.calls[-1]
        if self._kind.steps:
            return self._kind.withhold
        tables = self._scene.service.tables.values()
        return next((t.getter, t.lister) for t in tables if last.name in (t.getter, t.lister))

    def _facts(self, text: str) -> list[Fact]:
        tell = self._kind.tell
        facts = [
            wording.fact_of(self._scene, self.state, name, self._scope[name], f.type)
            for name, f in tell.items()
        ]
        said = f" {text.lower().translate(_NO_MARKS)} "
        if any(f" {str(fact.value).lower().translate(_NO_MARKS)} " in said for fact in facts):
            raise Unsuitable("the request holds its own answer")
        return facts

    def _answer(self, facts: list[Fact] | tuple[()]) -> str:
        kind, draw = self._kind, self._scene.draw
        if self.policy:
            opening = draw.choice(
                ("I can't do that.", "Sorry, I'm not allowed to do that.", "That isn't possible.")
            )
            return f"{opening} The policy says: {self.policy}"
        if not kind.spec.answer:
            stated = (f"{self._said(name)}" for name in kind.tell)
            told = listing(
                [f"the {f.about[0]} is {words}" for f, words in zip(facts, stated, strict=True)] or [""]
            )
            return "" if not facts else f"That's done, and {told}." if kind.changes else f"{sentence(told)}."
        text = draw.choice(kind.spec.answer)
        return wording.as_sentence(
            "{}", wording.fill(text, {name: self._said(name) for name in PLACEHOLDER.findall(text)})
        )

    def _said(self, name: str) -> str:
        """A value as the oracle's answer gives it."""
        given, value = (
            self._scope[name] if name in self._scope else self._picked.get(name),
            self._kind.types[name],
        )
        if given is None or given == []:
            raise Unsuitable(f"the answer's {name} is empty")
        items = given if isinstance(given, list) else [given]
        if value and value.record:
            table = self._scene.service.tables[value.record]
            states = [self.state if key in self.state.tables[table.name] else self._start for key in items]
            return listing([wording.label_of(table, *each) for each in zip(items, states, strict=True)])
        return listing(
            [values.in_words(each, value, self.state, self._scene.draw, quote=False) for each in items]
        )


_NO_MARKS = str.maketrans(dict.fromkeys("$.,?!\"():'", " "))


def request_of(
    scene: ServiceScene, kind: RequestKind, back: Mapping[str, str] = {}, forbidden: bool = False
) -> Request | None:
    """A request of this kind, or None if several tries find no values that suit."""
    if (forbidden or not kind.changes) and not scene.may_ask:
        return None
    for _ in range(1 if len(back) == len(kind.picks) else _TRIES // 3 if back else _TRIES):
        try:
            return Draft(scene, kind, back, forbidden).request()
        except (Unsuitable, ToolError):
            continue
    return None


def against_policy(scene: ServiceScene) -> Request | None:
    """Ask for what a policy forbids. As a follow-up it never opens a task, where refusing all would pay."""
    kinds = [kind for kind in scene.service.kinds if kind.has_policy]
    return request_of(scene, scene.draw.choice(kinds), forbidden=True) if kinds and scene.level > 1 else None


def ask_about(scene: ServiceScene, table: str) -> Request | None:
    """Ask for a field of one record."""
    return request_of(scene, scene.draw.choice(scene.service.questions[table]))


def refer_back(scene: ServiceScene) -> Request | None:
    """Ask for something else about a record from the request before. The same again might be a correction."""
    options = [
        (kind, {name: scene.subject[value.record]})
        for kind in (scene.service.kinds if scene.subject else ())
        for name, value in kind.picks.items()
        if name in kind.referable
        and scene.just_called.isdisjoint(kind.withhold)
        and scene.subject.get(value.record) in scene.state.tables.get(value.record, ())
    ]
    return request_of(scene, *scene.draw.choice(options)) if options else None


def two_at_once(scene: ServiceScene) -> Request | None:
    """Ask for a change, and for something else after it, in one message."""
    draw, kinds = scene.draw, [kind for kind in scene.service.kinds if not kind.has_policy]
    changes = [kind for kind in kinds if kind.changes and not kind.tell]
    for _ in range(_TRIES if scene.level > 1 and changes and kinds[1:] else 0):
        with suppress(Unsuitable, ToolError):
            first = Draft(scene, kind := draw.choice(changes))
            second = Draft(scene, draw.choice([other for other in kinds if other is not kind]), after=first)
            one, two = first.request(plain=True), second.request(plain=True)
            # If the second undid or replaced the first, the state would not show that the first was done.
            if len(calls := [*one.calls, *two.calls]) <= MOST_CALLS and not _overwrites(
                scene.state, first, second
            ):
                then = draw.say(
                    "And after that:", "Once that's done, one more thing.", "Next:", "Second thing:"
                )
                answer = f"{one.answer or 'The first is done.'} {two.answer or 'So is the second.'}"
                return replace(
                    two,
                    text=f"{one.text} {then} {two.text}",
                    calls=calls,
                    withhold=(),
                    subject={},
                    facts=_without_rivals(two.facts, first.touched_values()),
                    answer=answer,
                )
    return None


def _without_rivals(facts: Sequence[Fact], fair: set[object]) -> list[Fact]:
    return [structs.replace(f, rivals=tuple(rival for rival in f.rivals if rival not in fair)) for f in facts]


def _overwrites(start: ServiceState, first: Draft, second: Draft) -> bool:
    """Whether the second changes a record that the first did."""
    return any(
        start.tables[name].get(key) != row != second.state.tables[name].get(key)
        for name, table in first.state.tables.items()
        for key, row in table.items()
    )
