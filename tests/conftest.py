import gc
import math
import os
from pathlib import Path

import gymnasium as gym
import pytest
from hypothesis import settings

from envtune_gym import DataError, EnvTuneError
from envtune_gym.registry import ENTRIES
from envtune_gym.suites.bfcl.data import find_wheel
from envtune_gym.suites.tau2 import telecom
from tests.helpers import unavailable
from tests.mock_server import server  # noqa: F401
from tests.tiny_models import GRANITE, make_model, make_tokenizer, need_train_extra, shipped_tokenizer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("seeded")

# These folders have the longest files. Run last, one of them would keep a worker busy while the other idles.
RUN_FIRST = ("training", "trainers", "models", "cli", "env")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.parent.name not in RUN_FIRST)


def pytest_collection_finish():
    gc.freeze()  # or every full garbage collection walks all of torch and transformers


@pytest.fixture(params=["quick", pytest.param("full", marks=pytest.mark.slow)])
def sweep(request):
    """Sizes a sweep over seeds or tasks. A test that takes it runs twice, once as a `slow` test.

    `sweep(200)` is 200 in the slow run, and a tenth of that in `make test`. `sweep(200, quick=50)` sets both.
    A test whose threshold needs the whole sample does not take this fixture: mark that test `slow`.
    """
    return lambda full, quick=None: full if request.param == "full" else quick or math.ceil(full / 10)


@pytest.fixture(scope="session")
def bfcl_wheel():
    try:
        return find_wheel()
    except DataError as error:
        unavailable(str(error))


@pytest.fixture(scope="session")
def bfcl_replays(bfcl_wheel):
    path = Path(os.environ.get("ENVTUNE_DATA", ""), "bfcl_replays.jsonl")
    if not path.is_file():
        unavailable("The recorded BFCL episodes are not at $ENVTUNE_DATA/bfcl_replays.jsonl.")
    return path


@pytest.fixture(scope="session")
def tau2_data():
    try:
        return telecom.load_data()
    except DataError as error:
        unavailable(str(error))


@pytest.fixture(params=ENTRIES, ids=lambda entry: entry.name)
def env_id(request):
    if ".bfcl." in request.param.source:
        request.getfixturevalue("bfcl_wheel")
    if ".tau2." in request.param.source:
        request.getfixturevalue("tau2_data")
    try:
        gym.make(request.param.id)
    except EnvTuneError as error:  # other data, or an extra
        unavailable(str(error))
    return request.param.id


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The path of a saved model."""
    need_train_extra()
    path = tmp_path_factory.mktemp("tiny-model")
    make_model().save_pretrained(path)
    make_tokenizer().save_pretrained(path)
    return str(path)


@pytest.fixture(scope="session")
def tool_model(tmp_path_factory):
    """The path of a saved model with Granite's architecture, and a real chat template that takes tools."""
    need_train_extra()
    path, tokenizer = (
        tmp_path_factory.mktemp("tool-model"),
        shipped_tokenizer("qwen2_5", "<|im_end|>", "<|im_start|>"),
    )
    make_model("granitemoehybrid", tokenizer, **GRANITE).save_pretrained(path)
    tokenizer.save_pretrained(path)
    return str(path)
