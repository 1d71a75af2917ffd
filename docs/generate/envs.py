"""The page of each generated id."""

import importlib
import inspect
from collections.abc import Callable, Iterable
from typing import Any

import gymnasium as gym

from envtune_gym.core.text import clip, to_json
from envtune_gym.core.world import Domain
from envtune_gym.env import episode_of
from envtune_gym.generation.blueprint import Blueprint
from envtune_gym.registry import Entry

SAMPLE_SEED = 0


def env_page(entry: Entry) -> str:
    module = importlib.import_module(entry.source.partition(":")[0])
    package = importlib.import_module(str(module.__package__))
    env = gym.make(entry.id)
    request = env.reset(seed=SAMPLE_SEED)[1]["messages"][-1]["content"]
    if hasattr(module, "BLUEPRINTS"):
        body = _bridges(module.BLUEPRINTS)
    else:
        body = _domain(episode_of(env).world.domains[0], module.BLUEPRINT)
    return f"""# {entry.id}

{inspect.getdoc(package)}
Levels, variants and splits are those of all [generated tasks](../generated.md).

## A sample episode

`envtune play {entry.name.lower()} --oracle --seed {SAMPLE_SEED}`, in short:

```text
{_episode(env, request)}
```

{body}"""


def _episode(env: gym.Env[str, str], request: str) -> str:
    lines, over = [f"user  {request}"], False
    while not over:
        answer = episode_of(env).reference_reply().answer
        _, _, over, _, info = env.step(env.get_wrapper_attr("oracle_action")())
        if answer is not None:
            lines.append("says  " + clip(answer, 300).replace("\n", "\n      "))
        for call in info["calls"]:
            arguments = ", ".join(f"{name}={to_json(value)}" for name, value in call["arguments"].items())
            lines += [f"call  {call['name']}({arguments})", f"      {clip(to_json(call['result']), 100)}"]
        lines += [f"\nuser  {message['content']}" for message in info["messages"] if message["role"] == "user"]
    return "\n".join(lines)


def _domain(domain: Domain, blueprint: Blueprint[Any]) -> str:
    tools = "".join(
        f"| `{_cell(tool.doc.signature)}` | {_cell(tool.doc.summary)} | {'yes' * tool.irreversible} |\n"
        for tool in domain.tools.values()
    )
    return f"""## Tools

They have BFCL's names, parameters and result keys. Their error codes are in
[hints.toml](../../envtune_gym/domains/{domain.name}/hints.toml). Under `scoring="complete"`, an unasked call
of an irreversible tool [fails its turn](../rewards.md), even if it is undone.

| Tool | Does | Irreversible |
|---|---|---|
{tools}
## What is compared

{inspect.getdoc(type(domain).essence)}

## Kinds of request

{_bullets(blueprint.kinds)}

These refer to an earlier request:

{_bullets(blueprint.follow_ups)}
"""


def _bridges(blueprints: Iterable[Blueprint[Any]]) -> str:
    def cell(functions: Iterable[Callable[..., Any]]) -> str:
        return "<br>".join(_cell(_summary(function)) for function in functions)

    rows = "".join(f"| [{b.name}]({b.name}.md) | {cell(b.facts)} | {cell(b.uses)} |\n" for b in blueprints)
    return f"""## Tools and requests

A task has the tools of two domains, and draws on the kinds of request of both. From level 1 on, one request
needs a fact from one domain for a call in the other. A level-0 task is one call, with two of the other domain's
tools shown.

| Domain | Facts that it gives | What it does with another's fact |
|---|---|---|
{rows}"""


def _bullets(functions: Iterable[Callable[..., Any]]) -> str:
    return "\n".join(f"- {_summary(function)}" for function in functions)


def _summary(function: Callable[..., Any]) -> str:
    doc = inspect.getdoc(function)
    if not doc:
        raise ValueError(f"{function.__module__}.{function.__name__} needs a docstring for the manual.")
    return doc.splitlines()[0]


def _cell(text: str) -> str:
    return text.replace("|", "\\|")
