"""`envtune serve`: offers an env to OpenEnv's clients."""

from functools import partial
from ipaddress import ip_address
from math import inf
from typing import Annotated, Any, cast

import typer

from envtune_gym.agents.settings import REWARDS, Reward
from envtune_gym.cli import options
from envtune_gym.cli.terminal import say
from envtune_gym.errors import UsageError, check_choice, require_extra

_SERVER: dict[str, Any] = {"rich_help_panel": "Server"}


@options.option_group(options.EnvOptions, without=["skip_flawed", "judge"])
def serve(
    *,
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
    hints: options.Hints = True,
    env_options: options.EnvOptions,
) -> None:
    """Serve an env to OpenEnv's clients, each with an episode of its own."""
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
