"""The data cache, through the real pip, on a wheel of the test's own and with the index switched off."""

import dataclasses
import hashlib
import os
import subprocess
import sys
import zipfile

import pytest

from envtune_gym import DataError
from envtune_gym.suites import wheels
from envtune_gym.suites.cache import locate
from envtune_gym.suites.wheels import Wheel

NAME = "toy_data-1.0-py3-none-any.whl"


def write_wheel(path, payload):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("toy_data/tasks.json", payload)
        archive.writestr(
            "toy_data-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy-data\nVersion: 1.0\n"
        )
        archive.writestr(
            "toy_data-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        archive.writestr("toy_data-1.0.dist-info/RECORD", "")


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    published = tmp_path / "index" / NAME
    write_wheel(published, "genuine")
    monkeypatch.setenv("ENVTUNE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("ENVTUNE_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(published.parent))
    wheel = Wheel("toy_data", "1.0", hashlib.sha256(published.read_bytes()).hexdigest(), "")
    return dataclasses.replace(wheel, contents_sha256=wheel.contents_hash(published))


def leftovers(tmp_path):
    return [path.name for path in (tmp_path / "cache/toy").iterdir() if path.suffix != ".lock"]


def test_it_downloads_once_with_progress_on_stderr(wheel, tmp_path, capfd):
    assert locate(wheel.as_data_file("toy")) == tmp_path / "cache/toy" / NAME
    output = capfd.readouterr()
    assert (output.out, "Downloading" in output.err, "Saved" in output.err) == ("", True, True)
    (tmp_path / "index" / NAME).unlink()
    assert wheel.is_genuine(locate(wheel.as_data_file("toy")))
    assert leftovers(tmp_path) == [NAME]


def test_processes_that_start_at_once_share_one_download(wheel):
    script = (
        "from envtune_gym.suites.cache import locate; from envtune_gym.suites.wheels import Wheel; "
        f"print(locate({wheel!r}.as_data_file('toy')))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", script], **pipes) for _ in range(4)]
    outputs = [process.communicate() for process in processes]
    assert [process.returncode for process in processes] == [0] * 4
    assert len({out for out, _ in outputs}) == 1
    assert sum(f"Downloading {NAME} to" in err for _, err in outputs) == 1


def test_a_download_with_another_hash_is_not_kept(wheel, tmp_path):
    write_wheel(tmp_path / "index" / NAME, "altered")
    with pytest.raises(DataError, match="pinned hash"):
        locate(wheel.as_data_file("toy"))
    assert leftovers(tmp_path) == []


def test_an_interrupted_download_leaves_nothing(wheel, tmp_path):
    def half(path):
        path.write_bytes(b"PK")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        locate(dataclasses.replace(wheel.as_data_file("toy"), download=half))
    assert leftovers(tmp_path) == []


def test_a_damaged_copy_in_the_cache_is_replaced(wheel):
    locate(wheel.as_data_file("toy")).write_bytes(b"damaged")
    assert wheel.is_genuine(locate(wheel.as_data_file("toy")))


def test_offline_the_error_says_what_to_put_where_and_that_works(wheel, tmp_path):
    by_hand = (tmp_path / "index" / NAME).rename(tmp_path / "by-hand")
    with pytest.raises(DataError) as raised:
        locate(wheel.as_data_file("toy"))
    for part in (
        "pip download --no-deps toy-data==1.0",
        str(tmp_path / "cache/toy" / NAME),
        f"DATA/toy/{NAME}",
    ):
        assert part in str(raised.value)
    (tmp_path / "data/toy").mkdir(parents=True)
    supplied = by_hand.rename(tmp_path / "data/toy" / NAME)
    assert locate(wheel.as_data_file("toy")) == supplied


def test_a_wrong_file_in_the_data_folder_is_reported_and_left_alone(wheel, tmp_path):
    write_wheel(tmp_path / "data/toy" / NAME, "altered")
    with pytest.raises(DataError, match="Remove it"):
        locate(wheel.as_data_file("toy"))
    assert os.listdir(tmp_path / "data/toy") == [NAME]


def test_without_pip_uv_unpacks_the_wheel_and_its_contents_are_checked(wheel, tmp_path, monkeypatch):
    def uv(command):
        with zipfile.ZipFile(tmp_path / "index" / NAME) as archive:
            archive.extractall(command[command.index("--target") + 1])

    monkeypatch.setattr(wheels.importlib.util, "find_spec", lambda name: None)
    monkeypatch.setattr(wheels.shutil, "which", lambda name: name)
    monkeypatch.setattr(wheels, "_run", uv)
    with zipfile.ZipFile(locate(wheel.as_data_file("toy"))) as archive:
        assert archive.read("toy_data/tasks.json") == b"genuine"
