"""What the tests of the MCP and verifiers adapters share: replies to replay, and our own score for them."""

import json
import re
import shlex
from pathlib import Path
from random import Random

from envtune_gym.agents.driver import Oracle, play
from envtune_gym.agents.settings import EnvSettings

ROOT = Path(__file__).parents[2]


def called(name, arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    call = {"id": "call", "type": "function", "function": {"name": name, "arguments": text}}
    return {"role": "assistant", "content": "", "tool_calls": [call]}


def said(text):
    return {"role": "assistant", "content": text}


class Clumsy(Oracle):
    """The oracle, but for one of these mistakes now and then. It gives at most `most` replies."""

    def __init__(self, mistakes=(), seed=0, most=10_000):
        self.mistakes, self.random, self.left = mistakes, Random(seed), most

    def reply(self, inputs):
        self.left -= 1
        if self.left < 0:
            return {}
        if self.mistakes and self.random.random() < 0.3:
            return {0: self.random.choice(self.mistakes)}
        return super().reply(inputs)


def ours(env_id, policy, seed=0, split="test", reward="progress", **arguments):
    """The transcript of this policy on the task of this seed, or on a suite's task of that number."""
    env = EnvSettings(id=env_id, protocol="messages", **arguments).make(split, hints=True, reward=reward)
    suite = env.unwrapped.task_ids
    return play([env], [suite[seed] if suite else env.reset(seed=seed)[1]["task_id"]], policy)[0]


def replies(transcript):
    return [transcript.messages[at] for at in transcript.reply_positions]


def blocks(page, language):
    text = (ROOT / "docs/how-to" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def words(command):
    return shlex.split(command.replace("\\\n", " "))
