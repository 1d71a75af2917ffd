"""`envtune serve`: offers an env to OpenEnv's clients, or an episode to an MCP client."""

import sys
from contextlib import ExitStack, redirect_stdout
from functools import partial
from ipaddress import ip_address
from math import inf
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from envtune_gym.agents.driver import Transcript
from envtune_gym.agents.evaluation import choose_tasks
from envtune_gym.agents.logs import reopen_log, replace_episodes, write_lock
from envtune_gym.agents.settings import REWARDS, Reward
from envtune_gym.cli import options
from envtune_gym.cli.terminal import say
from envtune_gym.errors import UsageError, check_choice, require_extra
from envtune_gym.files import append_jsonl
from envtune_gym.integrations.mcp_episode import ToolEpisode

_SERVER: dict[str, Any] = {"rich_help_panel": "Server"}
_MCP: dict[str, Any] = {"rich_help_panel": "MCP"}
_ONLY_OPENENV = ("host", "port", "max_clients", "idle_timeout", "max_message_bytes", "reward")


@options.option_group(options.EnvOptions, without=["skip_flawed", "judge"])
def serve(
    *,
    context: typer.Context,
    env_id: options.EnvId,
    host: Annotated[str, typer.Option(help="The address to listen on.", **_SERVER)] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes a free one.", **_SERVER)] = 8000,
    max_clients: Annotated[int, typer.Option(min=1, help="Connections at once.", **_SERVER)] = 128,
    idle_timeout: Annotated[
        float, typer.Option(help="Seconds after which a silent client is dropped.", **_SERVER)
    ] = 600,
    max_message_bytes: Annotated[
        int, typer.Option(min=1024, help="A larger message ends the connection.", **_SERVER)
    ] = 4 * 2**20,
    reward: Annotated[str, typer.Option(help="progress, format or success.")] = "progress",
    mcp: Annotated[bool, typer.Option("--mcp", help="Speak MCP on stdin and stdout.", **_MCP)] = False,
    output: Annotated[
        Path | None, typer.Option(help="The episode log. Each start plays the next task that it lacks.", **_MCP)
    ] = None,
    tasks: Annotated[
        int | None, typer.Option(min=1, help="How many. Default: a whole suite, or 100 generated ones.", **_MCP)
    ] = None,
    hints: options.Hints = True,
    env_options: options.EnvOptions,
) -> None:
    """Serve an env to OpenEnv's clients, each with an episode of its own, or one episode to an MCP client."""
    for name in _ONLY_OPENENV if mcp else ("output", "tasks"):
        if (source := context.get_parameter_source(name)) and source.name == "COMMANDLINE":
            flag = f"--{name.replace('_', '-')}"
            raise UsageError(f"{flag} has no effect {'with' if mcp else 'without'} --mcp. Leave it out.")
    if mcp:
        _serve_mcp(env_id, env_options, hints, tasks, output)
        return
    reward = reward.lower()
    check_choice("--reward", reward, REWARDS)
    if not 0 < idle_timeout < inf:
        raise UsageError(f"--idle-timeout {idle_timeout:g} is not valid. Give a number of seconds above 0.")
    settings = env_options.settings(env_id)
    make = partial(settings.make, env_options.split, hints=hints, reward=cast(Reward, reward))
    make().reset(seed=0)  # a mistake shows here, and not at the first client
    require_extra("openenv", "Serving")
    from envtune_gym.integrations.openenv import listen, make_server

    with listen(host, port) as listener:
        server = make_server(make, max_clients, idle_timeout, max_message_bytes)
        address, port = listener.getsockname()[:2]
        if not ip_address(address).is_loopback:
            say("Anyone who can reach this address can play: there is no login and no encryption.", "yellow")
        url = f"http://{f'[{address}]' if ':' in address else address}:{port}"
        say(f"Serving {settings.id} at {url} with {reward} reward and {'' if hints else 'no '}hints.")
        action = '"message": ASSISTANT_MESSAGE' if settings.protocol == "messages" else '"text": REPLY'
        say(f"An action is {{{action}}}.")
        server.run(sockets=[listener])


def _serve_mcp(
    env_id: str, env_options: options.EnvOptions, hints: bool, tasks: int | None, log: Path | None
) -> None:
    """The log decides the task, so an agent that restarts its server gets no second try."""
    if not log:
        raise UsageError("--mcp writes the scores to an episode log. Name one, as in --output scores.jsonl.")
    with ExitStack() as stack:
        with redirect_stdout(sys.stderr):  # a user's domain may print, and stdout is the client's
            settings = env_options.settings(env_id)
            if settings.protocol not in (None, "messages"):
                raise UsageError("With --mcp the protocol is messages. Leave out --protocol.")
            settings = settings.model_copy(update={"protocol": "messages"})
            split = env_options.split or ("all" if settings.task_file else "test")
            env = settings.make(split, hints=hints)
            task_ids = choose_tasks(env, tasks)
            about = {
                "model": "mcp",
                "env": settings.model_dump(exclude_none=True),
                "split": split,
                "hints": hints,
            }
            log.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(write_lock(log))
            played = [own.task_id for own in reopen_log(log, about)] if log.exists() else []
            if not (left := [task_id for task_id in task_ids if task_id not in played]):
                raise UsageError(
                    f"{log} has all the tasks, {len(task_ids)}. Raise --tasks, or change --output."
                )
            begun = False

            def save(transcript: Transcript) -> None:
                nonlocal begun
                if begun:
                    replace_episodes(log, {len(played): transcript.as_json(**about)})
                else:
                    append_jsonl(log, [transcript.as_json(**about)])
                begun = True

            episode = ToolEpisode(env, left[0], save)
            require_extra("mcp", "--mcp", "mcp", "mcp_types")  # version 1 has only the first
            from envtune_gym.integrations.mcp import serve_stdio

            say(f"Serving task {len(task_ids) - len(left) + 1} of {len(task_ids)} of {settings.id} over MCP.")
        serve_stdio(episode)
