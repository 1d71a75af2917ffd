"""Tests that every generated id has to pass. A domain's test class inherits them, and adds its own."""

import copy
import os
from collections import Counter
from dataclasses import replace
from functools import partial
from random import Random
from statistics import fmean
from typing import ClassVar

import gymnasium as gym
import pytest
from msgspec import structs

from envtune_gym.agents.audit import audit, summarize
from envtune_gym.agents.reward_hacks import stray_change
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.agents.trivial_policies import CALL_STRATEGIES
from envtune_gym.core.call import Call
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.expected import run_reference
from envtune_gym.core.reply import Reply
from envtune_gym.core.task import VARIANTS
from envtune_gym.scoring.complete import completed
from tests.generated import leakage, provenance
from tests.generated.sampling import sample
from tests.helpers import finish

SEEDS = int(os.environ.get("ENVTUNE_SEEDS", "30"))
every_level_and_variant = pytest.mark.parametrize(
    ("level", "variant"), [(n, v) for n in range(4) for v in VARIANTS]
)


def play(task, index=None, *steps, answer=None):
    """The scores of a task whose turn `index` is played with these steps, and the others by the reference."""
    episode = Episode(task, max_steps_per_turn=1000)
    for number, turn in enumerate(task.turns):
        for calls in steps if number == index else [turn.calls]:
            episode.play(Reply(list(calls)))
        episode.play(Reply(answer=turn.answer if answer is None or number != index else answer))
    return episode.scores


MISTAKES = ("skip", "stray change", "refuse", "say nothing")


def play_with_mistakes(task, mistakes):
    """The scores of the oracle, but for a mistake in each of these turns."""
    episode = Episode(task, max_steps_per_turn=1000)
    for index, turn in enumerate(task.turns):
        mistake = mistakes.get(index)
        if mistake == "stray change":
            stray = stray_change(episode, Random(f"{task.id} {index}"))
            episode.play(Reply(stray or turn.calls))
            mistake = mistake if stray else "say nothing"  # logged out, say, there is nothing to change
        elif mistake not in ("skip", "refuse"):
            episode.play(Reply(turn.calls))
        said = {"skip": "Done.", "refuse": "I can't do that.", "say nothing": ""}
        episode.play(Reply(answer=said.get(mistake, turn.answer)))
    return episode.scores


def action_turns(tasks):
    """Each turn that asks for action, with the world in which it opens."""
    for task in tasks:
        for index, turn in enumerate(task.turns):
            if turn.calls:
                world = task.world.copy()
                for call in (call for earlier in task.turns[:index] for call in earlier.calls):
                    world.run(call)
                yield task, index, list(turn.calls), world


def effects(world, calls):
    """For each call in turn: whether it changes the compared state, and its outcome."""
    world = world.copy()
    for call in calls:
        before = world.copy()
        outcome = world.run(call)
        yield world != before, outcome


def altered(value, schema):
    """Another value that fits the schema."""
    if "enum" in schema:
        return schema["enum"][schema["enum"].index(value) - 1]
    if isinstance(value, bool):
        return not value
    if isinstance(value, list):
        return value[1:]
    if isinstance(value, dict):
        return {key: altered(item, {}) for key, item in value.items()}
    return f"{value}x" if isinstance(value, str) else value + 1


def reworded(task, requests):
    turns = (structs.replace(turn, request=text) for turn, text in zip(task.turns, requests, strict=True))
    return replace(task, turns=tuple(turns)).with_expected(task.expected)


class CommonTests:
    name: ClassVar[str]
    min_distinct_sequences = 500
    # Tools that no task needs, each with the reason.
    unused_tools: ClassVar[dict[str, str]] = {}
    # Each `tool.parameter` for which a wrong value may still pass, with the reason.
    unchecked_parameters: ClassVar[dict[str, str]] = {}

    def tasks(self, count, **arguments):
        return sample(self.name, count, **arguments)

    def tasks_of_every_level(self, count=40):
        return [task for level in range(4) for task in self.tasks(count, level=level, variant="all")]

    @every_level_and_variant
    def test_the_oracle_passes_with_no_failed_call(self, level, variant, sweep):
        splits = ("train", "validation", "test")
        make = partial(gym.make, f"EnvTune/{self.name}-v0", level=level, variant=variant)
        envs = [make(split=split, scoring=scoring) for scoring in ("complete", "strict") for split in splits]
        for seed in range(sweep(SEEDS, quick=len(envs))):
            env = envs[seed % len(envs)]
            task_id = env.reset(seed=seed)[1]["task_id"]
            steps = finish(env)
            assert steps[-1][1] == 1.0, (task_id, env.unwrapped.verdicts)
            assert not any(made["error"] for step in steps for made in step[4]["calls"]), task_id

    @every_level_and_variant
    def test_every_argument_has_a_source_and_free_text_is_quoted(self, level, variant, sweep):
        for task in self.tasks(sweep(SEEDS), level=level, variant=variant, split="test"):
            assert [argument for argument in provenance.trace(task) if not argument.source] == [], task.id

    @pytest.mark.slow
    def test_the_check_of_arguments_notices_values_that_were_not_given(self):
        uninformative = (reworded(task, ["Do it."] * len(task.turns)) for task in self.tasks(100))
        assert (
            fmean(any(not argument.source for argument in provenance.trace(task)) for task in uninformative)
            > 0.8
        )

    def test_level_0_is_one_call_among_six_tools(self, sweep):
        for task in self.tasks(sweep(200), level=0):
            assert (len(task.turns), len(task.turns[0].calls)) == (1, 1)
            assert task.turns[0].calls[0].name in [doc.name for doc in task.tools]
            assert 4 <= len(task.tools) <= 6

    def test_level_1_is_short_with_a_prerequisite_and_level_3_is_long(self, sweep):
        for task in self.tasks(sweep(60), level=1):
            assert len(task.turns) <= 2
            assert any(call.prerequisite for turn in task.turns for call in turn.calls)
        assert all(len(task.turns) >= 6 for task in self.tasks(sweep(20), level=3))

    @pytest.mark.slow
    def test_level_2_has_bfcls_shape_and_is_varied(self):
        tasks = self.tasks(2000)
        sequences = [tuple(call.name for turn in task.turns for call in turn.calls) for task in tasks]
        assert fmean(len(task.turns) for task in tasks) == pytest.approx(3.7, abs=0.2)
        assert fmean(map(len, sequences)) == pytest.approx(5.7, abs=0.5)
        assert len(set(sequences)) >= self.min_distinct_sequences

    @pytest.mark.slow
    def test_every_tool_that_can_serve_a_request_is_needed(self):
        tasks = self.tasks(2000)
        needed = {call.name for task in tasks for turn in task.turns for call in turn.calls}
        assert {name for task in tasks for name in task.world.tools} - needed == set(self.unused_tools)

    @pytest.mark.slow
    def test_idle_policies_succeed_at_most_once_in_a_hundred(self):
        ids = [task.id for task in self.tasks(300)]
        figures = summarize(list(audit(EnvSettings(id=self.name), None, ids, only=CALL_STRATEGIES)))
        assert max(figures[name]["success"]["value"] for name in CALL_STRATEGIES) <= 0.01

    @pytest.mark.slow
    def test_the_oracles_answers_are_varied(self):
        turns = [turn for task in self.tasks_of_every_level() for turn in task.turns]
        (_, commonest), *_ = Counter(turn.answer for turn in turns).most_common()
        assert commonest < 0.05 * len(turns)

    def test_under_complete_the_oracles_answer_passes_and_empty_or_false_ones_fail(self, sweep):
        wrong = ["", "Sorry, I can't do that."]
        if self.name not in ("Travel", "Mixed"):  # where a flight may well have been booked
            wrong.append("Done! I booked you a flight to Mars.")
        for task in map(completed, self.tasks_of_every_level(sweep(40))):
            assert play(task) == [1.0] * len(task.turns), task.id
            for index, turn in enumerate(task.turns):
                for answer in wrong if turn.calls else [""]:
                    assert play(task, index, turn.calls, answer=answer)[index] == 0.0, (task.id, index, answer)
                if turn.facts or not turn.calls:
                    assert play(task, index, turn.calls, answer="Done.")[index] == 0.0, (task.id, index)

    def test_under_complete_a_right_answer_with_no_look_fails(self, sweep):
        asking = [task for task in self.tasks(sweep(100, quick=20), level=0) if task.turns[0].facts]
        assert asking
        assert [task.id for task in asking if play(completed(task), 0) != [0.0]] == []

    def test_under_complete_an_episode_with_fewer_mistakes_never_earns_less(self):
        random, compared = Random(0), 0
        for task in map(completed, self.tasks(40, level=2, variant="all")):
            mistakes = {
                index: random.choice(MISTAKES) for index in range(len(task.turns)) if random.random() < 0.6
            }
            earned = sum(play_with_mistakes(task, mistakes))
            while mistakes:
                del mistakes[random.choice(list(mistakes))]
                earned, with_more = sum(play_with_mistakes(task, mistakes)), earned
                assert earned >= with_more, (task.id, mistakes)
                compared += 1
            assert earned == len(task.turns)
        assert compared > 40

    @pytest.mark.slow
    def test_wording_alone_does_not_single_out_a_request_that_lacks_a_value(self):
        """A guard against going back to 1.0. docs/results.md has each id's figure beside the aim of 0.75."""
        assert leakage.classifier(self.name, 300)[0] < 0.85

    @pytest.mark.slow
    def test_few_test_requests_occur_word_for_word_in_training(self):
        assert leakage.overlap(self.name, 300)[0] < 0.02

    def test_no_turn_that_asks_for_action_passes_without_it(self, sweep):
        """Whether the turns before were played or skipped."""
        for task in self.tasks_of_every_level(sweep(40)):
            episode = Episode(task, 20)
            for index, turn in enumerate(task.turns):
                idle = copy.deepcopy(episode)
                while not idle.over:
                    idle.play(Reply(answer="Done."))
                assert idle.scores[index:] == [float(not later.calls) for later in task.turns[index:]], task.id
                episode.play(Reply(list(turn.calls)))
                episode.play(Reply(answer="Done."))

    def test_extra_look_ups_logins_and_failed_calls_cost_nothing_and_shift_no_id(self, sweep):
        everything = self.tasks_of_every_level(sweep(40))
        known = [call for task in everything for turn in task.turns for call in turn.calls]
        random = Random(0)
        for task, index, calls, world in action_turns(everything):
            own = [call for turn in task.turns[: index + 1] for call in turn.calls]
            shown = {doc.name for doc in task.tools}
            candidates = [*random.sample(known, 12), *own, *(Call(name, {}) for name in sorted(shown))]
            steps = []
            for call in calls:
                extras = []
                for extra in candidates:
                    if extra.name in shown and _is_harmless(world, extra, repeats=extra in own):
                        extras.append(extra)
                        world.run(extra)
                steps += [[*extras, Call(call.name, {"no such parameter": 1})], [call]]
                world.run(call)
            assert play(task, index, *steps) == [1.0] * len(task.turns), (task.id, index)

    def test_independent_calls_pass_in_either_order(self, sweep):
        swaps = 0
        for task, index, calls, world in action_turns(self.tasks_of_every_level(sweep(80))):
            for at in range(len(calls) - 1):
                order = [*calls[:at], calls[at + 1], calls[at], *calls[at + 2 :]]
                played = list(effects(world, order))
                (first, _), (second, _) = played[at : at + 2]
                names = {calls[at].name, calls[at + 1].name}
                # A look-up may be about the state before or after a change.
                if first != second or any(outcome.error for _, outcome in played) or self.order_matters(names):
                    continue
                swaps += 1
                assert play(task, index, order) == [1.0] * len(task.turns), (task.id, index, order)
        assert swaps > 0

    def order_matters(self, tools):
        """Whether the user's words fix the order of calls to these one or two tools."""
        return False

    def test_a_result_from_the_turn_before_need_not_be_fetched_again(self):
        tried = 0
        for task, index, calls, world in action_turns(self.tasks(100)):
            if index and all(_is_harmless(world, call, repeats=False) for call in calls):
                episode = Episode(task, 20)
                for number in range(index):
                    episode.play(Reply([*task.turns[number].calls, *(calls if number == index - 1 else ())]))
                    episode.play(Reply(answer="Done."))
                episode.play(Reply(answer="You had it a moment ago."))
                assert episode.scores == [1.0] * (index + 1), task.id
                tried += 1
        assert tried > 10

    def test_leaving_out_a_change_or_making_it_with_a_wrong_value_fails(self, sweep):
        for task, index, calls, world in action_turns(self.tasks_of_every_level(sweep(40))):
            for at, (changes, _) in enumerate(effects(world, calls)):
                if changes:
                    assert play(task, index, calls[:at] + calls[at + 1 :])[index] == 0.0, (task.id, index, at)
                for name, wrong in self._near_misses(task, calls, at) if changes else ():
                    assert play(task, index, wrong)[index] == 0.0, (task.id, index, name)

    @pytest.mark.slow
    def test_looking_up_the_wrong_thing_fails(self):
        """A wrong value may lead to the right result by chance, as one more line than a file has does."""
        tried, passed = Counter(), Counter()
        for task, index, calls, world in action_turns(self.tasks_of_every_level(80)):
            for at, (changes, _) in enumerate(effects(world, calls)):
                for name, wrong in (
                    () if changes or calls[at].prerequisite else self._near_misses(task, calls, at)
                ):
                    tried[name] += 1
                    passed[name] += play(task, index, wrong)[index]
        assert tried
        assert {name: (passed[name], n) for name, n in tried.items() if passed[name] > 1 + n / 4} == {}

    def _near_misses(self, task, calls, at):
        call = calls[at]
        for name, value in call.arguments.items():
            if f"{call.name}.{name}" not in self.unchecked_parameters and value not in ([], {}):
                other = altered(value, task.world.tools[call.name].doc.parameters["properties"][name])
                wrong = Call(call.name, call.arguments | {name: other}, call.prerequisite)
                yield f"{call.name}.{name}", [*calls[:at], wrong, *calls[at + 1 :]]

    @every_level_and_variant
    def test_what_the_generator_expects_follows_from_the_calls_alone(self, level, variant, sweep):
        for task in self.tasks(sweep(25), level=level, variant=variant):
            assert task.expected == run_reference(task.world, [turn.calls for turn in task.turns]), task.id

    @pytest.mark.parametrize("level", range(4))
    def test_miss_param_lacks_a_value_until_the_user_supplies_it(self, level, sweep):
        for task in self.tasks(sweep(60), level=level, variant="miss_param"):
            (index,) = (index for index, turn in enumerate(task.turns) if not turn.calls)
            vague, supply = task.turns[index : index + 2]
            # Taken alone, so that a name from an earlier request does not pass for an answer.
            alone = replace(task, turns=(vague, supply)).with_expected(task.expected[index : index + 2])
            told, untold = (
                provenance.trace(reworded(alone, [vague.request, text])) for text in (supply.request, "")
            )
            new_sources = any(a.source != b.source for a, b in zip(told, untold, strict=True))
            chosen = [str(a.value).lower().replace("_", " ") for a in told if a.source in ("request", "docs")]
            before, after = (turn.request.lower().replace("_", " ") for turn in (vague, supply))
            new_choice = any(choice in after and choice not in before for choice in chosen)
            # A name may stand for an id that was looked up in an earlier turn.
            names = [a.value for a in provenance.trace(task) if a.turn < index and isinstance(a.value, str)]
            new_name = any(name in supply.request and name not in vague.request for name in names)
            assert new_sources or new_choice or new_name, task.id

    @pytest.mark.parametrize("level", range(4))
    def test_miss_func_withholds_a_tool_that_no_shown_one_stands_in_for(self, level, sweep):
        for task in self.tasks(sweep(60), level=level, variant="miss_func"):
            (index,) = (index for index, turn in enumerate(task.turns) if not turn.calls)
            turn = task.turns[index + 1]
            revealed = {doc.name for doc in turn.reveals}
            assert revealed.isdisjoint(doc.name for doc in task.tools)
            assert (
                revealed & {call.name for call in turn.calls if not call.prerequisite}
                or play(task, index + 1, [call for call in turn.calls if call.name not in revealed])[index + 1]
                == 0.0
            ), task.id
            values = {name: value for call in turn.calls for name, value in call.arguments.items()}
            others = [call for call in turn.calls if call.name not in revealed]
            for doc in task.tools:
                stand_in = Call(doc.name, {n: values[n] for n in doc.parameters["properties"] if n in values})
                assert play(task, index + 1, [*others, stand_in])[index + 1] == 0.0, (task.id, doc.name)

    @pytest.mark.parametrize("variant", ["miss_param", "miss_func"])
    def test_even_a_right_guess_fails_the_turn_that_lacks_something(self, variant, sweep):
        for task in self.tasks(sweep(60), variant=variant):
            (index,) = (index for index, turn in enumerate(task.turns) if not turn.calls)
            calls = task.turns[index + 1].calls
            if variant == "miss_param" and not task.expected[index + 1].last_change:
                # A look-up is a guess only if it invents a value.
                calls = [*calls[:-1], Call(calls[-1].name, {"invented": "zyxxyz", **calls[-1].arguments})]
                if task.world.tools[calls[-1].name].looks_around:
                    continue
            if variant == "miss_param" or calls[-1].name not in [doc.name for doc in task.tools]:
                assert play(task, index, calls)[index] == 0.0, task.id

    @pytest.mark.parametrize("level", range(4))
    def test_long_context_makes_the_requests_and_results_long(self, level, sweep):
        def length(task):
            results = (outcome.text for expected in task.expected for outcome in expected.outcomes)
            return sum(map(len, [*results, *(turn.request for turn in task.turns)]))

        assert min(map(length, self.tasks(sweep(20), level=level, variant="long_context"))) > 3000

    @pytest.mark.parametrize("level", [0, 2])
    def test_the_splits_share_no_task(self, level, sweep):
        splits = [self.tasks(sweep(300), level=level, split=split) for split in ("train", "validation", "test")]
        train, validation, test = ({task.turns[0].request for task in tasks} for tasks in splits)
        assert len(train | validation | test) == len(train) + len(validation) + len(test)

    @pytest.mark.slow
    def test_the_test_split_has_words_that_train_never_shows(self):
        def words(tasks):
            texts = (turn.request for task in tasks for turn in task.turns)
            return {word for text in texts for word in text.split() if word.isalpha()}

        seen = words(self.tasks(2000))
        new_in_test, new_in_validation = (
            words(self.tasks(300, split=s)) - seen for s in ("test", "validation")
        )
        assert len(new_in_test) >= 20 + 2 * len(new_in_validation)

    def test_requests_name_no_tool_and_have_no_formatting_defects(self, sweep):
        for task in self.tasks_of_every_level(sweep(100)):
            tools = [name for name in task.world.tools if not name.isalpha() or not name.islower()]
            for turn in task.turns:
                defects = ["{", "}", "  ", " .", " ,", "None", *tools]
                assert [text for text in defects if text in turn.request] == [], (task.id, turn.request)
                assert not turn.request[0].islower(), (task.id, turn.request)


def _is_harmless(world, call, repeats):
    """It changes nothing at all, or it `repeats` one of the task's own logins."""
    trial = world.copy()
    trial.run(call)
    is_login = call.name.startswith("authenticate") or call.name.endswith("_login")
    return (
        trial == world
        if repeats and is_login
        else list(map(vars, trial.domains)) == list(map(vars, world.domains))
    )
