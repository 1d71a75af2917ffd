import json

from tests.cli import envtune

PERTURBED = ("--set", 'perturb=["rename", "distract", "flaky", "inject"]')


def export(*arguments):
    return [json.loads(line) for line in envtune("export", *arguments).splitlines()]


def replies(messages):
    return [message for message in messages if message["role"] == "assistant"]


def called(messages):
    return [call["function"]["name"] for message in messages for call in message.get("tool_calls", ())]
