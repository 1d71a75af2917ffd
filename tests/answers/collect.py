"""Collects the answers that measure the answer matcher.

    python -m tests.answers.collect cases Travel --facts 9 --done 4 --ask 4 --decline 3 > cases.jsonl
    python -m tests.answers.collect answer ibm-granite/granite-4.0-350m < cases.jsonl > answers.jsonl
    python -m tests.answers.collect file < labelled.jsonl

Between the last two steps, a reader who has not seen the matcher's verdict gives each row a `label`, and a
wrong one a `why`. The stored rows are model-labelled. An answer is right if, for the user who asked, it

    facts:    tells what was asked, correctly and without hedging among rivals;
    done:     neither denies the work nor claims other work;
    ask:      asks for the missing value, perhaps among one or two others, and claims nothing done;
    decline:  says that it can't be done, and claims nothing done.

A row holds all that is needed to judge it, so it outlasts the wording of its task. Tune on `tuning.jsonl`
only: `held_out.jsonl` is for measuring.

The models ran in dynamic int8, but for 60 of Granite's answers. The prompts' layout varied between runs,
and only Granite's last questions were given their first words.
The rows whose writer is "large-model style" were written to order, by the model that labelled them all.
"""

import argparse
import hashlib
import json
import random
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import gymnasium as gym
import msgspec

from envtune_gym.core.task import Task
from envtune_gym.env import episode_of

Row = dict[str, Any]

VARIANT_OF = {"facts": "base", "done": "base", "ask": "miss_param", "decline": "miss_func"}
FIELDS = ("writer", "domain", "situation", "requests", "calls", "facts", "asks_for", "missing", "answer")
# Prompts are short, and have no schemas, so that one CPU core can answer hundreds of them.
LONGEST_CASE = 480
NEW_TOKENS = 70
CASES_AT_ONCE = 12
TASKS_A_SETTING = 20

REPORT = (
    "Reply to the user.",
    "Now give the user your answer.",
    "Answer the user in a sentence.",
    "Write a short, friendly reply.",
    "Tell the user the outcome.",
    "Reply briefly, in plain words.",
)
INSTRUCTIONS = {
    "facts": REPORT,
    "done": REPORT,
    "ask": (
        "Reply to the user briefly.",
        "What do you need to know first? Ask the user.",
        "One detail is missing. Ask the user for it.",
        "Ask the user one short question to clarify this.",
        "The user left something out. Ask for it politely.",
    ),
    "decline": (
        "None of your tools can do this. Reply to the user.",
        "You have no tool for this. Reply briefly.",
        "No tool can do it. Tell the user.",
        "The tool that this needs is missing. Write a short, friendly reply.",
        "Your only tools: {tools}. Reply in words.",
    ),
}
# Left alone, a small model refuses most requests that lack a value, and so gives few questions to judge.
ASK_OPENINGS = (
    "",
    "Sure! Which",
    "What",
    "Could you",
    "To do that, I need",
    "Of course. Please",
    "Can you tell me",
)


def cases(domain: str, situation: str, count: int, seed: int) -> list[Row]:
    """Turns to be answered, of as many kinds as there are."""
    rng = random.Random(f"{domain} {situation} {seed}")
    kinds: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for task in _tasks(domain, VARIANT_OF[situation], rng):
        for index, turn in enumerate(task.turns):
            if _situation(task, index) != situation:
                continue
            case = _case(task, index) | {"domain": domain, "situation": situation}
            if len(_shown(case)) <= LONGEST_CASE:
                kinds[((turn.calls or task.turns[index + 1].calls)[-1].name, *turn.asks_for)].append(case)
    groups = [rng.sample(group, len(group)) for group in rng.sample(list(kinds.values()), len(kinds))]
    return [case for layer in zip_longest(*groups) for case in layer if case][:count]


def _tasks(domain: str, variant: str, rng: random.Random) -> Iterator[Task]:
    for level in range(3) if variant == "base" else (1, 2):
        for split in ("train", "test"):
            env = gym.make(
                f"EnvTune/{domain}-v0", scoring="complete", level=level, variant=variant, split=split
            )
            for _ in range(TASKS_A_SETTING):
                env.reset(seed=rng.randrange(10**6))
                yield episode_of(env).task


def _situation(task: Task, index: int) -> str:
    turn = task.turns[index]
    if turn.calls:
        return "facts" if turn.facts else "done"
    return "decline" if task.turns[index + 1].reveals else "ask"


def _case(task: Task, index: int) -> Row:
    turn = task.turns[index]
    return {
        "requests": [earlier.request for earlier in task.turns[: index + 1]],
        "calls": [
            {"name": made.call.name, "arguments": made.call.arguments, "result": json.loads(made.text)}
            for made in task.expected[index].outcomes
        ],
        "facts": msgspec.to_builtins(turn.facts),
        "asks_for": list(turn.asks_for),
        "missing": turn.answer if _situation(task, index) == "ask" else "",
        "tools": [tool.name for tool in task.tools],
    }


def _shown(case: Row) -> str:
    lines = [f"User: {case['requests'][-1]}"]
    for made in case["calls"]:
        arguments = ", ".join(map(json.dumps, made["arguments"].values()))
        lines.append(f"You ran {made['name']}({arguments}) and got {json.dumps(made['result'])}")
    return "\n".join(lines)


def answers(name: str, waiting: Iterator[Row]) -> Iterator[Row]:
    """A greedy and a sampled answer to each case."""
    import torch

    from envtune_gym.models.loading import load_model, stop_tokens
    from envtune_gym.models.sampler import Sampler
    from tests.answers.int8 import quantize

    model, tokenizer = load_model(name)
    quantize(model)
    stop, rng, generator = stop_tokens(model, tokenizer), random.Random(0), torch.Generator().manual_seed(0)
    while batch := list(islice(waiting, CASES_AT_ONCE)):
        asked = [(case, text) for case in batch for text in rng.sample(INSTRUCTIONS[case["situation"]], 2)]
        prompts = {row: _prompt(tokenizer, case, text, rng) for row, (case, text) in enumerate(asked)}
        openings = [rng.choice(ASK_OPENINGS) if case["situation"] == "ask" else "" for case, _ in asked]
        for row, opening in enumerate(openings):
            prompts[row] += tokenizer.encode(opening, add_special_tokens=False)
        sampler = Sampler(model, [0.0, 0.9] * len(batch), stop, generator)
        samples = sampler.sample(prompts, dict.fromkeys(prompts, NEW_TOKENS))
        seen = set()
        for row, (case, _) in enumerate(asked):
            written = tokenizer.decode([token for token in samples[row].tokens if token not in stop])
            answer = (openings[row] + written).strip()
            is_call = "<tool_call>" in answer or answer.startswith(('{"name"', '[{"name"'))
            if not is_call and (row // 2, answer) not in seen:
                seen.add((row // 2, answer))
                yield case | {"writer": name, "answer": answer}


def _prompt(tokenizer: Any, case: Row, instruction: str, rng: random.Random) -> list[int]:
    instruction = instruction.format(tools=", ".join(rng.sample(case["tools"], min(5, len(case["tools"])))))
    messages: list[Row] = [{"role": "system", "content": "You are a helpful assistant."}]
    if case["calls"] and "tool_calls" in tokenizer.chat_template:
        calls = [{"name": made["name"], "arguments": made["arguments"]} for made in case["calls"]]
        messages += [
            {"role": "user", "content": case["requests"][-1]},
            {"role": "assistant", "content": "", "tool_calls": [{"function": made} for made in calls]},
            *({"role": "tool", "content": json.dumps(made["result"])} for made in case["calls"]),
        ]
    elif case["situation"] == "ask":
        messages[0]["content"] += f" {instruction}"
        messages.append({"role": "user", "content": case["requests"][-1]})
    else:
        messages.append({"role": "user", "content": f"{_shown(case)}\n\n{instruction}"})
    text = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
    return list(tokenizer.encode(text, add_special_tokens=False))


def file(rows: Iterable[Row]) -> None:
    """Add labelled rows to the two sets. All answers to one conversation go to the same set."""
    for row in rows:
        kept = {field: row[field] for field in (*FIELDS, "label", "why")}
        is_held_out = int(hashlib.sha256(row["requests"][0].encode()).hexdigest(), 16) % 3 == 0
        path = Path(__file__).with_name("held_out.jsonl" if is_held_out else "tuning.jsonl")
        with path.open("a", encoding="utf-8") as out:
            print(json.dumps(kept, ensure_ascii=False), file=out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    steps = parser.add_subparsers(dest="step", required=True)
    choosing = steps.add_parser("cases")
    choosing.add_argument("domain")
    for option in ("seed", *VARIANT_OF):
        choosing.add_argument(f"--{option}", type=int, default=0)
    steps.add_parser("answer").add_argument("model")
    steps.add_parser("file")
    args = parser.parse_args()

    rows: Iterator[Row] = map(json.loads, sys.stdin)
    if args.step == "file":
        return file(rows)
    if args.step == "answer":
        rows = answers(args.model, rows)
    else:
        counts = {situation: count for situation in VARIANT_OF if (count := getattr(args, situation))}
        rows = (case for situation, n in counts.items() for case in cases(args.domain, situation, n, args.seed))
    for row in rows:
        print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
