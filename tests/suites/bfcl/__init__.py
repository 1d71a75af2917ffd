import gymnasium as gym

from tests.helpers import ANSWER, reply


def make(task=None, **arguments):
    """A reset env on all 800 tasks. `task` is an id without its prefix."""
    env = gym.make("EnvTune/BFCL-v0", **{"split": "all", "variant": "all", **arguments})
    env.reset(options={"task_id": task and f"multi_turn_{task}"})
    return env


def replay(env, record):
    """Play a recorded episode, and return the last `info`."""
    env.reset(options={"task_id": record["task_id"]})
    for steps in record["turns"]:
        for text in [*(reply(*((made["name"], made["arguments"]) for made in step)) for step in steps), ANSWER]:
            _, _, terminated, _, info = env.step(text)
            if terminated:
                return info
    raise AssertionError("the recording ends before the episode")


def oracle_until(env, turn):
    while env.step(env.unwrapped.oracle_action())[4]["turn"] < turn:
        pass
    return env
