"""`envtune serve` as a real process on loopback, with OpenEnv's own client."""

import asyncio
import http.client
import importlib.util
import json
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.helpers import ANSWER, call, samples, unavailable

if not importlib.util.find_spec("openenv"):
    unavailable("These tests need the openenv extra. Run: make test-isolated")

import psutil
from openenv.core import GenericEnvClient
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from envtune_gym.agents.settings import EnvSettings
from tests.cli import COMMAND, envtune


@contextmanager
def serving(*arguments):
    command = [*COMMAND, "serve", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            banner = process.stdout.readline()
            found = re.search(r"http://127\.0\.0\.1:(\d+)", banner)
            assert found, process.stderr.read()
            process.url, process.port = found[0], int(found[1])
            assert get(process, "/health")[0] == 200
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=30)[1]
        assert "Traceback" not in errors, errors


@pytest.fixture(scope="module")
def served():
    with serving("mixed", "--level", 2, "--variant", "all", "--max-clients", 64) as process:
        yield process


def get(process, path, method="GET"):
    connection = http.client.HTTPConnection("127.0.0.1", process.port, timeout=60)
    try:
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def raw(process, path="/ws", **options):
    return connect(f"ws://127.0.0.1:{process.port}{path}", proxy=None, **options)


def ask(socket, kind, **data):
    socket.send(json.dumps({"type": kind, "data": data} if kind != "state" else {"type": kind}))
    return json.loads(socket.recv(30))


def twin():
    return EnvSettings(id="mixed", level=2, variant="all").make(None, hints=True)


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def holdings(process):
    own = psutil.Process(process.pid)
    return own.num_threads(), own.num_fds()


def test_64_episodes_at_once_match_local_ones(served):
    async def episode(seed, barrier):
        env, total = twin(), 0.0
        async with GenericEnvClient(base_url=served.url) as client:
            result, (text, info) = await client.reset(seed=seed), env.reset(seed=seed)
            await barrier.wait()
            await barrier.wait()
            assert (result.observation["text"], result.observation["info"]) == (text, info)
            replies = [call("nothing"), ANSWER] * (seed % 2)  # every other one fails its first turn, or may
            while not result.done:
                reply = replies.pop(0) if replies else env.unwrapped.oracle_action()
                result, (text, reward, over, _, info) = await client.step({"text": reply}), env.step(reply)
                assert (result.observation["text"], result.observation["info"]) == (text, info)
                assert (result.reward, result.done) == (reward, over)
                total += result.reward
        return total

    async def one_too_many(barrier):
        await barrier.wait()
        with raw(served) as socket:
            assert json.loads(socket.recv(30))["data"]["code"] == "CAPACITY_REACHED"
        await barrier.wait()

    async def everyone():
        barrier = asyncio.Barrier(65)
        return await asyncio.gather(*(episode(seed, barrier) for seed in range(64)), one_too_many(barrier))

    totals = asyncio.run(everyone())[:64]
    assert totals[::2] == pytest.approx([1.0] * 32)
    assert min(totals) < 1


def test_the_messages_protocol():
    env = EnvSettings(id="math", protocol="messages").make(None)
    with serving("math", "--protocol", "messages") as process, raw(process) as socket:
        assert ask(socket, "reset", seed=1)["data"]["observation"]["info"]["messages"] == env.reset(seed=1)[0]
        over = False
        while not over:
            action = env.unwrapped.oracle_action()
            seen, (messages, _, over, *_) = ask(socket, "step", message=action)["data"], env.step(action)
            assert (seen["observation"]["info"]["messages"], seen["done"]) == (messages, over)
        assert seen["observation"]["info"]["success"]


def test_a_users_domain_is_served(pytestconfig, monkeypatch):
    monkeypatch.chdir(pytestconfig.rootpath / "examples")
    with serving("mycal") as process, raw(process) as socket:
        assert ask(socket, "reset", seed=1)["data"]["observation"]["info"]["task_id"].startswith("MyCal/")
        assert ask(socket, "step", text=call("list_events"))["data"]["observation"]["info"]["calls"][0]["valid"]


def test_the_manuals_client(served):
    _, code = samples("docs/how-to/trainers.md")
    subprocess.run([sys.executable, "-c", code.replace("http://127.0.0.1:8000", served.url)], check=True)


def test_nothing_but_the_envs_own_output_is_offered(served):
    with raw(served) as socket:
        seen = ask(socket, "reset", seed=1, episode_id="mine")["data"]["observation"]
        assert seen.keys() - {"metadata"} == {"text", "info", "truncated"}
        assert not seen.get("metadata")
        ask(socket, "step", text=ANSWER)
        assert ask(socket, "state")["data"] == {"episode_id": "mine", "step_count": 1}
        with pytest.raises(ConnectionClosed, match="reset, step, state or close"):
            ask(socket, "mcp", jsonrpc="2.0", id=1, method="openenv/session/create")
    assert json.loads(get(served, "/metadata")[1])["name"] == "EnvTune/Mixed-v0"
    assert json.loads(get(served, "/schema")[1])["action"]["properties"].keys() - {"metadata"} == {
        "text",
        "message",
    }
    for method, path in [("GET", "/state"), ("GET", "/docs"), ("POST", "/reset"), ("POST", "/mcp")]:
        assert get(served, path, method) == (404, "Episodes are played over the WebSocket /ws.\n")
    for path, options in [("/mcp", {}), ("/ws?session_id=1", {}), ("/ws", {"origin": "http://page.invalid"})]:
        with pytest.raises(InvalidStatus, match="403"):
            raw(served, path, **options)


def test_a_mistake_is_answered_and_the_episode_goes_on(served):
    with raw(served) as socket:
        assert "reset" in ask(socket, "step", text=ANSWER)["data"]["message"]
        first = ask(socket, "reset", seed=4)["data"]["observation"]["info"]["task_id"]
        for wrong, message in [
            ({"seed": -1}, "seed=-1"),
            ({"seed": "1"}, "seed='1'"),
            ({"level": 3}, "task_id"),
            ({"task_id": "nothing"}, "nothing"),
        ]:
            assert message in ask(socket, "reset", **wrong)["data"]["message"]
        assert ask(socket, "step", text=5)["data"]["code"] == "VALIDATION_ERROR"
        for odd in ("\ud800", call("\ud800"), call("ls", a="\ud800"), "x" * 300_000):
            info = ask(socket, "step", text=odd)["data"]["observation"]["info"]
            assert (info["task_id"], info["reply"]) == (first, "malformed")
        assert ask(socket, "reset", task_id=first)["data"]["observation"]["info"]["task_id"] == first


def test_clients_that_vanish_leave_nothing_behind():
    script = """
import asyncio, sys
from openenv.core import GenericEnvClient
async def main():
    clients = [await GenericEnvClient(base_url=sys.argv[1]).connect() for _ in range(8)]
    for client in clients:
        await client.reset()
    print("playing", flush=True)
    await asyncio.sleep(600)
asyncio.run(main())
"""
    with serving("math", "--max-clients", 8) as process:
        with raw(process) as socket:
            ask(socket, "reset")
            threads, files = holdings(process)  # with one client's share, which later must not remain
        for _ in range(2):  # the second round needs every place that the first one held
            eventually(lambda: holdings(process)[0] < threads and holdings(process)[1] < files)
            with subprocess.Popen(
                [sys.executable, "-c", script, process.url], stdout=subprocess.PIPE
            ) as client:
                try:
                    assert client.stdout.readline() == b"playing\n"
                    assert holdings(process)[0] >= threads + 6
                finally:
                    client.kill()
        eventually(lambda: holdings(process)[0] < threads and holdings(process)[1] < files)


def test_the_limits_on_silence_and_size():
    limits = ("--max-clients", 1, "--idle-timeout", 2, "--max-message-bytes", 2000)
    with serving("math", *limits, "--no-hints", "--reward", "success") as process:

        def has_room():
            with raw(process) as socket:
                try:
                    return ask(socket, "reset")["type"] == "observation"
                except ConnectionClosed:
                    return False

        with raw(process) as socket:
            ask(socket, "reset")
            for _ in range(6):  # longer than the limit in all
                time.sleep(0.5)
                assert "Hint" not in ask(socket, "step", text="?")["data"]["observation"]["text"]
            assert not has_room()
            with pytest.raises(ConnectionClosed, match="Idle for 2 seconds"):
                socket.recv(30)
        eventually(has_room)
        time.sleep(0.2)
        with raw(process) as socket, pytest.raises(ConnectionClosed, match="1009"):
            ask(socket, "step", text="x" * 2000)
        eventually(has_room)
        assert "Change --host or --port" in envtune("serve", "math", "--port", process.port, status=1)
