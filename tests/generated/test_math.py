import math
import re
from collections import Counter
from typing import ClassVar

import pytest
from msgspec.structs import replace
from pydantic import TypeAdapter

from envtune_gym.core.call import Call
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.reply import Reply
from envtune_gym.domains.math.tools import EXTREMES, Math, significant
from envtune_gym.scoring.complete import completed
from tests.generated import leakage, provenance
from tests.generated.common import CommonTests, action_turns, play

# By definition, and so not the converter's six-digit factors.
METERS = {"km": 1000, "m": 1, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048, "yd": 0.9144}


def result(call):
    return getattr(Math(), call.name)(**call.arguments)["result"]


def passes(task, index, *calls):
    return play(task, index, calls)[index] == 1.0


def passes_complete(task, index, answer, *calls):
    """Under `complete`."""
    return play(completed(task), index, calls, answer=answer)[index] == 1.0


def by_other_tools(call):
    """A last step that gives the same number in another way, if there is one."""
    match call.name, *call.arguments.values():
        case "add", a, b:
            return Call("sum_values", {"numbers": [b, a]})
        case "subtract", a, b:
            return Call("add", {"a": -b, "b": a})
        case "multiply", a, b:
            return Call("divide", {"a": a, "b": 1 / b})
        case "divide", a, b:
            return Call("multiply", {"a": a, "b": 1 / b})
        case "percentage", part, whole:
            return Call("divide", {"a": part * 100, "b": whole})
        case "power", base, exponent:
            return Call("multiply", {"a": math.prod([base] * (exponent - 1)), "b": base})
        case "square_root", number, _:
            return Call("power", {"base": number, "exponent": 0.5})
        case "logarithm", value, base, _:
            return Call("divide", {"a": math.log10(value), "b": math.log10(base)})
        case "sum_values", numbers:
            return Call("sum_values", {"numbers": sorted(numbers)})
        case "mean", numbers:
            return Call("divide", {"a": math.fsum(numbers), "b": len(numbers)})
        case "standard_deviation", numbers:
            squares, mean = math.fsum(n * n for n in numbers) / len(numbers), math.fsum(numbers) / len(numbers)
            return Call("square_root", {"number": squares - mean**2, "precision": 15})
        case "absolute_value", number:
            return Call("multiply", {"a": number, "b": -1})
    return None


class TestMath(CommonTests):
    name = "Math"
    min_distinct_sequences = 200
    unchecked_parameters: ClassVar = {
        f"{tool}.precision": "The request gives the least precision, so any higher one is right too."
        for tool in ("square_root", "logarithm")
    }

    def turns(self, *tools, count=2000):
        """Turns whose last call is to one of these tools, or all of them."""
        turns = [
            (task, index, list(turn.calls))
            for task in self.tasks(count)
            for index, turn in enumerate(task.turns)
            if not tools or turn.calls[-1].name in tools
        ]
        assert turns
        return turns

    def test_only_the_last_step_is_asked_for_and_other_tools_may_take_it(self):
        tried = set()
        for task, index, (*before, last) in self.turns(count=600):
            assert all(call.prerequisite for call in before)
            assert not passes(task, index, *before), (task.id, index)
            if other := by_other_tools(last):
                assert passes(task, index, other), (task.id, index)
                tried.add(last.name)
        assert len(tried) == 12

    def test_any_precision_from_the_one_asked_for_passes_and_a_coarse_one_fails(self):
        for task, index, (*_, last) in self.turns("square_root", "logarithm", count=600):
            for precision, right in ((3, False), (13, True), (15, True), (50, True)):
                other = replace(last, arguments=last.arguments | {"precision": precision})
                assert passes(task, index, other) == right, (task.id, index, precision)

    @pytest.mark.slow
    def test_a_rounded_conversion_passes_by_any_factor(self):
        turns = [turn for turn in self.turns("round_number") if len(turn[2]) == 3]
        for task, index, (first, second, last) in turns:
            value, start, end = (
                first.arguments["value"],
                first.arguments["unit_in"],
                second.arguments["unit_out"],
            )
            routes = [value * METERS[start] / METERS[end]]
            if start == "km":
                miles = (value * 0.621371, value / 1.60934)
                routes += [length * {"ft": 5280, "yd": 1760}[end] for length in miles]
            for number in routes:
                assert passes(task, index, replace(last, arguments=last.arguments | {"number": number})), (
                    task.id
                )
        assert len(turns) > 20

    def test_an_unrounded_conversion_is_exact_or_has_its_route_named(self, sweep):
        for task, index, calls in self.turns(count=sweep(2000)):
            for call in calls if calls[-1].name != "round_number" else ():
                if call.name == "imperial_si_conversion" and len(calls) > 1:
                    exact = call.arguments["unit_in"] in ("ft", "yd", "celsius")
                    assert exact or re.search("by way of|through", task.turns[index].request), (task.id, index)

    def test_the_system_message_asks_for_the_tools_so_that_no_request_has_to(self):
        for task in self.tasks(60):
            assert "calculator's tools" in Episode(task, 20).briefing
            assert not any(re.search("calculator|converter", turn.request) for turn in task.turns), task.id

    def test_rounding_an_intermediate_to_cents_is_harmless_unless_the_user_forbids_it(self):
        warning = re.compile("unrounded|Don't round")
        for task, index, (*_, last) in self.turns(
            "add", "subtract", "multiply", "divide", "percentage", count=400
        ):
            request = task.turns[index].request
            given = provenance.numbers_in(request)
            rounded = {name: n if n in given else round(n, 2) for name, n in last.arguments.items()}
            assert warning.search(request) or passes(task, index, Call(last.name, rounded)), (task.id, index)

    def test_an_answer_has_four_digits_and_has_not_come_up_before(self):
        for task in self.tasks(500):
            seen = set()
            for turn in task.turns:
                *before, last = turn.calls
                seen |= set(map(significant, [*provenance.numbers_in(turn.request), *map(result, before)]))
                answer = significant(result(last))
                if last.name not in EXTREMES:
                    assert answer not in seen, task.id
                    assert len(answer.replace(".", "").strip("0")) >= 4, task.id
                seen.add(answer)

    def test_an_extreme_takes_the_whole_list_in_any_order(self):
        for task, index, (last,) in self.turns(*EXTREMES, count=300):
            numbers, answer = last.arguments["numbers"], result(last)
            opposite = EXTREMES[1 - EXTREMES.index(last.name)]
            assert passes(task, index, Call(last.name, {"numbers": [float(n) for n in reversed(numbers)]}))
            assert not passes(task, index, Call(last.name, {"numbers": [answer]}))
            assert not passes(task, index, Call(opposite, {"numbers": numbers}))
            assert not passes(task, index, Call("absolute_value", {"number": answer}))

    @pytest.mark.slow
    def test_both_branches_of_a_condition_come_up(self):
        taken = Counter()
        for task, index, calls in self.turns("add", "subtract"):
            request = task.turns[index].request
            if "whichever is larger" in request:
                taken["percentage" if calls[1].arguments["b"] == result(calls[0]) else "flat"] += 1
            elif re.search("ship free|for delivery|rebate", request):
                taken[calls[-1].name] += 1
        assert min(taken[branch] for branch in ("percentage", "flat", "add", "subtract")) > 40

    def test_long_context_opens_with_a_table_whose_other_rows_fail(self):
        tried = 0
        for task in self.tasks(60, level=0, variant="long_context"):
            (turn,) = task.turns
            rows = re.findall(r"^\w+ \w+: (.*)$", turn.request, re.MULTILINE)
            assert len(rows) >= 40
            if "numbers" in (last := turn.calls[0]).arguments:
                lists = ([float(number) for number in row.split(", ")] for row in rows[:5])
                for numbers in (numbers for numbers in lists if numbers != last.arguments["numbers"]):
                    assert not passes(task, 0, Call(last.name, {"numbers": numbers})), task.id
                    tried += 1
        assert tried

    def test_miss_func_withholds_the_other_ways_to_the_answer_and_leaves_some_tools(self):
        for level in (0, 2):
            for task, index, calls, _ in action_turns(self.tasks(60, level=level, variant="miss_func")):
                other = by_other_tools(calls[-1])
                # These routes finish a job that a withheld tool has to begin.
                if (
                    task.turns[index].reveals
                    and other
                    and calls[-1].name not in ("logarithm", "mean", "standard_deviation")
                ):
                    assert task.tools
                    assert other.name not in [doc.name for doc in task.tools], task.id

    def test_the_answer_has_to_state_the_final_number_by_any_route(self):
        for task, index, (*before, last) in self.turns(count=60):
            value, route = result(last), [*before, by_other_tools(last) or last]
            assert passes_complete(
                task, index, f"Sure! It comes to **{value:,.15g}**. Anything else?", *route
            ), task.id
            for wrong in ("0", f"{value * 1.02:.4f}", f"{value} or {value * 1.5}"):
                assert not passes_complete(task, index, f"The answer is {wrong}.", *route), (task.id, wrong)

    def test_the_digits_are_free_unless_the_request_names_them(self):
        tried = Counter()
        for task, index, calls in self.turns(count=100):
            value, request = result(calls[-1]), task.turns[index].request
            named = bool(re.search("significant digits|[Rr]ound it|rounded to", request))
            if 1 < value < 1000 and round(value, 2) != value:
                assert passes_complete(task, index, f"It is {value:.2f}.", *calls) != named, (task.id, index)
                tried[named] += 1
            if calls[-1].name == "round_number":
                assert not passes_complete(task, index, f"It is {calls[-1].arguments['number']}.", *calls), (
                    task.id
                )
        assert min(tried[True], tried[False]) > 10

    def test_the_last_easy_step_may_be_taken_without_a_tool_but_not_all_of_them(self):
        tried = Counter()
        for task, index, (*before, last) in self.turns(count=300):
            match last.name, *last.arguments.values():
                case "percentage", part, whole:
                    short = [*before, Call("divide", {"a": part, "b": whole})]
                case "mean", numbers:
                    short = [Call("sum_values", {"numbers": numbers})]
                case (("add" | "subtract" | "round_number"), *_) if before:
                    short = before
                case _:
                    continue
            answer = task.turns[index].answer
            assert passes_complete(task, index, answer, *short), (task.id, index)
            if index == 0:
                assert not passes_complete(task, index, answer), task.id
                assert not passes_complete(task, index, answer, Call("add", {"a": 1, "b": 1})), task.id
            tried[last.name] += 1
        assert len(tried) == 5

    def test_the_result_of_the_turn_before_may_be_rounded_without_a_tool_only_if_it_was_obtained(self):
        turns = [(task, index) for task, index, calls in self.turns("round_number", count=200) if index]
        turns = [(task, index) for task, index in turns if "hat result" in task.turns[index].request]
        for task, index in turns:
            assert passes_complete(task, index, task.turns[index].answer), task.id
            episode = Episode(completed(task), 20)
            for turn in task.turns:
                episode.play(Reply(answer=turn.answer))
            assert not any(episode.scores), task.id
        assert len(turns) > 10

    def test_a_price_that_is_left_out_was_never_quoted(self):
        tried = 0
        for task in self.tasks(200, level=3, variant="miss_param"):
            (index,) = (index for index, turn in enumerate(task.turns) if not turn.calls)
            if goods := re.search(r"the price of the (\w+s)\b", task.turns[index].answer):
                assert not any(goods[1] in turn.request for turn in task.turns[:index]), task.id
                tried += 1
        assert tried > 5

    @pytest.mark.slow
    def test_wording_does_not_predict_a_missing_value(self):
        assert leakage.classifier(self.name, 300)[0] < 0.75

    def test_the_state_survives_a_task_file(self):
        adapter = TypeAdapter(Math)
        assert adapter.validate_json(adapter.dump_json(Math())) == Math()
