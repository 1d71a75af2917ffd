"""`envtune play`: a person plays an episode, or watches the oracle."""

import ast
import contextlib
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from envtune_gym.agents.causes import explain, failed_checks
from envtune_gym.agents.driver import TextEnv
from envtune_gym.cli import options
from envtune_gym.cli.terminal import say, show_messages
from envtune_gym.core.call import Call
from envtune_gym.core.reply import Reply
from envtune_gym.core.text import Action, Message, assistant_message, to_json
from envtune_gym.env import turn_failures
from envtune_gym.protocols import PROTOCOLS
from envtune_gym.protocols.base import ReplyProtocol
from envtune_gym.protocols.text import TextProtocol

_HELP = """Type one reply on a line:
  cd(folder="docs")   calls a tool
  /answer Done.       answers the user, which closes the turn
  /oracle             plays the next reply of the reference solution
  /quit               ends the game
Anything else goes to the env as it stands."""


@options.option_group(options.EnvOptions, without=["skip_flawed"], protocol="tags", tool_docs="compact")
def play(
    *,
    env_id: options.EnvId = "EnvTune/FileSystem-v0",
    oracle: Annotated[bool, typer.Option("--oracle", help="Watch the reference solution.")] = False,
    seed: Annotated[int | None, typer.Option(min=0, help="Fixes the task; random otherwise.")] = None,
    task_id: Annotated[str | None, typer.Option(help="Play this very task.")] = None,
    hints: options.Hints = True,
    env_options: options.EnvOptions,
) -> None:
    """Play an episode yourself, or watch the oracle."""
    settings = env_options.settings(env_id)
    env = settings.make(env_options.split, hints=hints)
    observation, info = env.reset(seed=seed, options={"task_id": task_id})
    say(f"Task {info['task_id']}", "bold")
    show_messages(info["messages"])
    if not isinstance(observation, str):
        _show_tools(info["tools"])
    if oracle:
        show_episode(env, env.get_wrapper_attr("oracle_action"))
        return
    say(f"\n{_HELP}", "dim")
    if sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401  (gives input() editing and history)
    show_episode(env, lambda: _ask(env, PROTOCOLS[settings.protocol or "tags"]))


def show_episode(env: TextEnv, next_reply: Callable[[], Action | None]) -> None:
    """Play and print an episode that has been reset, until it ends or the replies do."""
    total, closed, over = 0.0, 0, False
    while not over:
        reply = next_reply()
        if reply is None:
            say(f"Stopped. Progress so far: {total:.2f}", "bold")
            return
        _, reward, terminated, truncated, info = env.step(reply)
        total, over = total + float(reward), terminated or truncated
        messages = [assistant_message(reply), *info["messages"]]
        if len(info["turn_scores"]) > closed:
            closed = len(info["turn_scores"])
            verdict = "passed" if info["turn_scores"][-1] else _failure(env)
            note = f"{float(reward):+.2f}: turn {closed} of {info['num_turns']} {verdict}"
            # It goes before the next request, if there is one.
            messages.insert(
                len(messages) - (not over) - info.get("context_cleared", 0),
                Message(role="reward", content=note),
            )
        elif reward:
            messages.append(Message(role="reward", content=f"{float(reward):+.2f}"))
        show_messages(messages)
        if "tools" in info and not isinstance(reply, str):
            _show_tools(info["tools"])
    if truncated:
        say(f"The user's model or the judge failed, so there is no score. {info['user_error']}", "bold")
        return
    say(f"{'Success' if info['success'] else 'Failure'}. Progress reward: {total:.2f}", "bold")


def _failure(env: TextEnv) -> str:
    """The last closed turn's cause, and a line of expected against got for each check that it failed."""
    lines = (f"{check}: {detail}" for check, detail in failed_checks(env.get_wrapper_attr("verdicts")[-1]))
    return "\n".join([f"failed: {explain(turn_failures(env)[-1])}", *lines])


def _show_tools(tools: list[dict[str, Any]]) -> None:
    """Under the `messages` protocol, no message lists them."""
    lines = (f"{f['name']}({', '.join(f['parameters']['properties'])})" for f in (t["function"] for t in tools))
    say(f"Tools: {', '.join(lines)}", "dim")


def _ask(env: TextEnv, protocol: ReplyProtocol) -> Action | None:
    while True:
        try:
            line = input("> ").strip()
        except EOFError:
            return None
        command, _, rest = line.partition(" ")
        match command.lower():
            case "/quit":
                return None
            case "/oracle":
                action: Action = env.get_wrapper_attr("oracle_action")()
                return action
            case "/answer":
                return protocol.write(Reply(answer=rest or "Done."))
        if not line:
            continue
        try:
            call = _read_shorthand(line)
        except (ValueError, TypeError):
            say('Name each argument and quote its text, as in: cd(folder="docs")', "dim")
            continue
        if call:
            return protocol.write(Reply([call]))
        if not line.startswith("/"):
            return line if isinstance(protocol, TextProtocol) else assistant_message(line)
        say(_HELP, "dim")


def _read_shorthand(line: str) -> Call | None:
    """The call in a line such as `ls(a=true)`. Nothing is evaluated."""
    try:
        node = ast.parse(line, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        return None
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
        return None
    if node.args:
        raise ValueError("a positional argument")
    arguments = {str(keyword.arg): _literal(keyword.value) for keyword in node.keywords}
    to_json(arguments)  # raises for literals that JSON lacks, such as bytes
    return Call(node.func.id, arguments)


def _literal(node: ast.expr) -> Any:
    words = {"true": True, "false": False, "null": None}
    return words[node.id] if isinstance(node, ast.Name) and node.id in words else ast.literal_eval(node)
