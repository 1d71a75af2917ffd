"""The page of each generated id."""

import importlib
import inspect
from collections.abc import Callable, Iterable
from typing import Any

import gymnasium as gym

from envtune_gym.core.text import clip, to_json
from envtune_gym.env import episode_of
from envtune_gym.generation.spec import DomainSpec
from envtune_gym.registry import BUILTIN_DOMAINS, Entry, load_domain

SAMPLE_SEED = 0


def env_page(entry: Entry) -> str:
    env = gym.make(entry.id)
    if entry.domain:
        about = inspect.getdoc(importlib.import_module(entry.module.rpartition(".")[0]))
        body = _domain(load_domain(entry.name))
    else:
        about, body = "Tasks that span two domains.", _shared_values(map(load_domain, BUILTIN_DOMAINS))
    return f"""# {entry.id}

{about}
Levels, variants and splits are those of all [generated tasks](../generated-tasks.md).

## A sample episode

`envtune play {entry.name.lower()} --oracle --seed {SAMPLE_SEED}`, in short:

```text
{short_episode(env)}
```

{body}"""


def short_episode(env: gym.Env[str, str], results: bool = True) -> str:
    request = env.reset(seed=SAMPLE_SEED)[1]["messages"][-1]["content"]
    lines, over = [f"user  {request}"], False
    while not over:
        answer = episode_of(env).reference_reply().answer
        _, _, over, _, info = env.step(env.get_wrapper_attr("oracle_action")())
        if answer is not None:
            lines.append("says  " + clip(answer, 300).replace("\n", "\n      "))
        for call in info["calls"]:
            arguments = ", ".join(f"{name}={to_json(value)}" for name, value in call["arguments"].items())
            lines.append(f"call  {call['name']}({arguments})")
            lines += [f"      {clip(to_json(call['result']), 100)}"] * results
        lines += [f"\nuser  {message['content']}" for message in info["messages"] if message["role"] == "user"]
    return "\n".join(lines)


def _domain(spec: DomainSpec) -> str:
    domain = spec.domain
    tools = "".join(
        f"| `{_cell(tool.doc.signature)}` | {_cell(tool.doc.summary)} | {'yes' * tool.irreversible} |\n"
        for tool in domain.tools.values()
    )
    return f"""## Tools

They have BFCL's names, parameters and result keys. Their error codes are in
[hints.toml](../../../envtune_gym/domains/{domain.name}/hints.toml). Under `scoring="complete"`, an
unasked call of an irreversible tool [fails its turn](../scoring.md#harm), even if it is undone.

| Tool | Does | Irreversible |
|---|---|---|
{tools}
## What is compared

{inspect.getdoc(domain.compared_state)}

## Kinds of request

{_bullets(spec.requests)}

These refer to an earlier request:

{_bullets(spec.follow_ups)}
"""


def _shared_values(specs: Iterable[DomainSpec]) -> str:
    def cell(functions: Iterable[Callable[..., Any]]) -> str:
        return "<br>".join(_cell(_summary(function)) for function in functions)

    rows = "".join(f"| [{b.name}]({b.name}.md) | {cell(b.provides)} | {cell(b.uses)} |\n" for b in specs)
    return f"""## Tools and requests

A task has the tools of two domains, and draws on the kinds of request of both. From level 1 on, one request
needs a value from one domain for a call in the other. A level-0 task is one call, with two of the other
domain's tools shown. `domains=[...]` chooses the domains, which may
[include your own](../../how-to/write-a-domain.md#mix-it-with-other-domains).

| Domain | Values that it provides | How it uses another domain's value |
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
