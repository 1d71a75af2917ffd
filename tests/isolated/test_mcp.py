"""`envtune serve --mcp` as a real process, with the official SDK's client."""

import asyncio
import importlib.util
import json
import os
import signal
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import pytest

from tests.helpers import unavailable

if not importlib.util.find_spec("mcp_types"):
    unavailable("These tests need the mcp extra. Run: make test-mcp")

from mcp import Client, StdioServerParameters, stdio_client, types

from envtune_gym import DataError
from envtune_gym.agents.logs import read_transcripts
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.integrations.mcp import make_server
from envtune_gym.integrations.mcp_episode import ANSWER, REQUEST, VERDICTS, ToolEpisode
from envtune_gym.registry import ENTRIES
from tests.cli import COMMAND, envtune
from tests.isolated.replaying import ROOT, Clumsy, blocks, called, ours, replies, said, words
from tests.mock_server import LOCAL_SERVER

MISTAKES = [called("no_such_tool", {}), called("ls", {"a": "no bool", "b": [1]}), said(""), said("No.")]


@pytest.fixture
def log(tmp_path):
    return tmp_path / "scores.jsonl"


def logged(log):
    return [transcript for _, transcript in read_transcripts(log)]


def command(log, env_id, **arguments):
    settings = (word for key, value in arguments.items() for word in ("--set", f"{key}={json.dumps(value)}"))
    return [*COMMAND, "serve", env_id, "--mcp", "--output", str(log), "--tasks", "2", *settings]


@asynccontextmanager
async def connected(command, **options):
    server = StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))
    async with asyncio.timeout(120), Client(stdio_client(server, sys.__stderr__), **options) as client:
        yield client


def as_call(reply):
    if "tool_calls" not in reply:
        return ANSWER, {"text": reply["content"]}
    (call,) = reply["tool_calls"]
    return call["function"]["name"], json.loads(call["function"]["arguments"])


def texts(result):
    return [part.text for part in result.content]


def scores(transcript):
    return transcript.task_id, transcript.reward, transcript.cut, transcript.verdicts, transcript.steps


@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        ("filesystem", {"level": 2, "scoring": "complete", "perturb": ["rename", "flaky", "distract"]}),
        ("filesystem", {"level": 2, "variant": "miss_param", "head_start": 1}),
        ("telecom", {}),
        ("mycal", {}),
        ("services", {}),
    ],
)
def test_the_agent_sees_and_earns_what_it_would_in_our_driver(log, monkeypatch, env_id, arguments):
    monkeypatch.chdir(ROOT / "examples")
    expected = ours(env_id, Clumsy(MISTAKES, seed=4), **arguments)
    assert any(call["error"] for step in expected.steps for call in step["calls"])

    async def main():
        async with connected(command(log, env_id, **arguments)) as client:
            heard = texts(await client.call_tool(REQUEST))
            for reply, step in zip(replies(expected), expected.steps, strict=True):
                result = await client.call_tool(*as_call(reply))
                assert result.is_error == any(own["error"] for own in step["calls"] + step["reply_errors"])
                heard += ["(the reply)", *texts(result)]
            assert heard.pop().startswith("The episode is over")
            assert logged(log)[0].verdicts == expected.verdicts  # before the client leaves
            return heard, json.loads(*texts(await client.call_tool(VERDICTS)))

    heard, verdicts = asyncio.run(main())
    for text, message in zip(heard, expected.messages, strict=True):
        assert message["role"] == "assistant" or text.removeprefix("User: ") == message["content"]
    assert any("Hint: " in text for text in heard)
    assert (verdicts["reward"], verdicts["turn_scores"]) == (expected.reward, expected.turn_scores)
    assert list(map(scores, logged(log))) == [scores(expected)]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_revealed_tool_is_announced_once(log, mode):
    expected = ours("filesystem", Clumsy(), level=2, variant="miss_func")
    (revealing,) = (at for at, step in enumerate(expected.steps) if "tools" in step)
    notices = []

    async def note(message):
        notices.append(message)

    async def names(client):
        return [tool.name for tool in (await client.list_tools()).tools][3:]

    async def replay(client):
        assert client.server_capabilities.tools.list_changed
        tools = expected.tools
        for at, (reply, step) in enumerate(zip(replies(expected), expected.steps, strict=True)):
            await client.call_tool(*as_call(reply))
            tools = step.get("tools", tools)
            assert await names(client) == [tool["function"]["name"] for tool in tools]
            while at == revealing and not notices:
                await asyncio.sleep(0.01)
            assert [type(own) for own in notices] == [types.ToolListChangedNotification] * (at >= revealing)

    async def main():
        server = command(log, "filesystem", level=2, variant="miss_func")
        async with connected(server, mode=mode, message_handler=note) as client:
            if mode == "legacy":
                return await replay(client)
            async with client.listen(tools_list_changed=True):
                await replay(client)

    asyncio.run(main())
    assert logged(log)[0].success


@pytest.mark.parametrize("entry", [e for e in ENTRIES if e.name != "BFCLMemory"], ids=lambda entry: entry.name)
def test_every_ids_tools_are_valid_mcp_tools(entry):
    try:
        env = EnvSettings(id=entry.id, protocol="messages").make(None)
    except DataError as error:
        unavailable(str(error))
    info = env.reset(seed=0)[1]

    async def main():
        async with Client(make_server(ToolEpisode(env, info["task_id"], print)), mode="legacy") as client:
            return (await client.list_tools()).tools[3:]

    listed = [(tool.name, tool.input_schema) for tool in asyncio.run(main())]
    assert listed == [(tool["function"]["name"], tool["function"]["parameters"]) for tool in info["tools"]]
    assert all(name.isidentifier() for name, _ in listed)


def test_calls_sent_at_once_each_get_their_own_result(log):
    async def main():
        async with connected(command(log, "math", level=0)) as client:
            calls = (client.call_tool("add", {"a": 1000 * number, "b": 1}) for number in range(1, 9))
            return await asyncio.gather(*calls)

    for number, result in enumerate(asyncio.run(main()), 1):
        assert f"{number}001" in texts(result)[0]
    assert len(logged(log)[0].steps) == 8


def test_a_restart_moves_on_but_a_look_at_the_tools_costs_no_task(log):
    server = command(log, "math", level=0)

    async def visit(*names):
        async with connected(server) as client:
            await client.list_tools()
            for name in names:
                await client.call_tool(name)

    asyncio.run(visit(VERDICTS))
    assert not log.exists()
    asyncio.run(visit(REQUEST))
    asyncio.run(visit(REQUEST))
    tasks = [ours("math", Clumsy(), seed, level=0).task_id for seed in range(2)]
    assert [(own.task_id, own.cut, own.reward) for own in logged(log)] == [(task, True, 0) for task in tasks]
    assert "has all the tasks" in envtune(*server[len(COMMAND) :], status=1)


@contextmanager
def by_hand(command, **options):
    """A server's process, with a function that sends it a request. A line that is no response fails that."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes, **options) as process:

        def send(method, **more):
            print(json.dumps({"jsonrpc": "2.0", "method": method, **more}), file=process.stdin, flush=True)

        def ask(method, **params):
            send(method, id=1, params=params)
            return json.loads(process.stdout.readline())["result"]

        try:
            client = {"name": "test", "version": "1"}
            ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            send("notifications/initialized")
            process.send, process.ask = send, ask
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("way", ["closes", "dies in a call", "SIGTERM", "SIGINT", "SIGHUP", "SIGKILL"])
def test_a_client_that_vanishes_leaves_its_score_and_no_process(log, way):
    whole = ours("filesystem", Clumsy(), level=2)
    expected = ours("filesystem", Clumsy(most=sum(step["turn"] == 0 for step in whole.steps)), level=2)
    assert 0 < expected.reward < 1
    with by_hand(command(log, "filesystem", level=2)) as process:
        for name, arguments in map(as_call, replies(expected)):
            process.ask("tools/call", name=name, arguments=arguments)
        if way == "dies in a call":
            process.stdout.close()
            process.send("tools/call", id=2, params={"name": REQUEST})
        if way.startswith("SIG"):
            process.send_signal(signal.Signals[way])
        else:
            process.stdin.close()
        status = process.wait(60)
        assert "Traceback" not in process.stderr.read()
    (left,) = logged(log)
    if way == "SIGKILL":
        assert (left.task_id, left.cut, left.reward) == (expected.task_id, True, 0)
    else:
        assert (status, scores(left)) == (0, scores(expected))


def test_a_second_server_keeps_out_of_a_log_in_use(log):
    server = command(log, "math", level=0)
    with by_hand(server):
        assert "Another evaluation is writing" in envtune(*server[len(COMMAND) :], status=1)


def test_what_a_users_domain_prints_stays_off_stdout(log, tmp_path):
    source = (ROOT / "examples/mycal.py").read_text(encoding="utf-8")
    noise = """
print("imported")
_list_events = list_events


@__import__("functools").wraps(_list_events)
def list_events(*args, **kwargs):
    print("listing")
    return _list_events(*args, **kwargs)


ID = register("""
    (tmp_path / "noisy.py").write_text(source.replace("\nID = register(", noise), encoding="utf-8")
    with by_hand(command(log, "noisy"), cwd=tmp_path) as process:
        assert not process.ask("tools/call", name="list_events")["isError"]
        rest, errors = process.communicate(timeout=60)
    assert rest == ""
    assert {"imported", "listing"} <= set(errors.split())


def test_the_manuals_example(server, tmp_path):
    """Its agent plays two tasks, and the report reads their log."""
    _, agent, report = map(words, blocks("mcp.md", "sh"))
    config = json.loads(*blocks("mcp.md", "json"))["mcpServers"]["envtune"]
    assert agent[4:] == [config["command"], *config["args"][:-1], agent[-1]]
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for seed in range(2):
        expected = ours("messaging", Clumsy(), seed, level=0, scoring="complete")
        server.script += [called("list_users", "{broken"), *replies(expected)]
        run = [word.replace(LOCAL_SERVER, server.url) for word in agent]
        printed = subprocess.check_output(run, cwd=tmp_path, env=os.environ | {"PATH": path}, timeout=120)
        assert json.loads(printed)["success"]
    assert [own.success for own in logged(tmp_path / agent[-1])] == [True, True]
    subprocess.run(report, cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)
    assert expected.task_id in (tmp_path / "report.html").read_text(encoding="utf-8")
