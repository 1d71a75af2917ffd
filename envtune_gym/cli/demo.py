"""The short episode that `envtune train` opens with."""

from envtune_gym.agents.settings import EnvSettings
from envtune_gym.cli.play import show_episode
from envtune_gym.cli.terminal import say, show_messages
from envtune_gym.core.protocol import PROTOCOLS
from envtune_gym.core.world import Call

# Two turns. The first needs a change of directory and then one call on a file.
TASK_ID = "FileSystem/train/L1/base/525"


def show_demo() -> None:
    """Make the paper's mistake of giving a path, then let the oracle go on. The env's part is real."""
    env = EnvSettings(id="EnvTune/FileSystem-v0").make(None, hints=True)
    oracle = env.get_wrapper_attr("oracle_action")
    env.reset(options={"task_id": TASK_ID})
    enter, act = (env.step(oracle())[4]["calls"][0] for _ in range(2))
    path = f"{enter['arguments']['folder']}/{act['arguments']['file_name']}"
    mistake = Call(act["name"], {**act["arguments"], "file_name": path})
    scripted = [PROTOCOLS["tags"].write_calls([mistake], "I'll give the path.")]

    _, info = env.reset(options={"task_id": TASK_ID})
    say("A scripted episode, to show the hints and the progress reward:", "bold")
    show_messages(info["messages"][1:])
    show_episode(env, lambda: scripted.pop() if scripted else oracle())
