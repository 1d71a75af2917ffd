"""The package without extras, as a user installs it."""

import zipfile

import pytest

from envtune_gym.registry import ENTRIES
from tests.helpers import samples
from tests.isolated.installing import ROOT, build, install, oldest, package_files, run, run_tests
from tests.mock_server import with_server


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("build"))


def expected_files():
    """By their path in the installed package. Recipes, hints, templates and py.typed are among them."""
    return {name.removeprefix("envtune_gym/") for name in package_files()}


@pytest.mark.parametrize(
    "way", ["wheel", *(pytest.param(way, marks=pytest.mark.slow) for way in ("sdist", "git"))]
)
def test_it_works_without_torch(built, tmp_path, server, way):
    commands = install(tmp_path, "--constraint", ROOT / "constraints.txt", built[way])
    python, envtune = commands / "python", commands / "envtune"
    (site,) = commands.parent.glob("lib/*/site-packages")
    assert not {"torch", "wrappers", "baselines", "tests"} & {path.name for path in site.iterdir()}
    package = site / "envtune_gym"
    installed = {str(path.relative_to(package)) for path in package.rglob("*") if path.is_file()}
    assert installed == expected_files()
    assert (site / "envtune_taskset.py").is_file()  # where verifiers looks for the taskset

    run(python, "-W", "error", "-c", with_server(samples("README.md")[0], server), cwd=tmp_path)
    assert [body["messages"][-1]["role"] for *_, body in server.requests[:2]] == ["user", "tool"]
    assert "EnvTune/Math-v0" in run(envtune, "bench", "math", "--seconds", 0.01, "--json", cwd=tmp_path)
    for command, extra in [(["train"], "train"), (["ablate"], "train"), (["serve", "math"], "openenv")]:
        printed = run(envtune, *command, cwd=tmp_path, status=1)
        assert f'pip install ".[{extra}]"' in printed
        assert "Traceback" not in printed
    assert not (tmp_path / "runs").exists()


def test_a_checkout_without_symlinks_gives_a_whole_wheel(tmp_path):
    with zipfile.ZipFile(build(tmp_path, symlinks=False)["wheel"]) as wheel:
        held = {name.removeprefix("envtune_gym/") for name in wheel.namelist() if ".dist-info/" not in name}
    assert held == expected_files() | {"envtune_taskset.py"}


@pytest.mark.slow
def test_the_oldest_dependencies(built, tmp_path):
    commands = install(tmp_path, built["wheel"], *oldest("search"), "pip", "pytest", "hypothesis")
    files = ["test_wrappers.py", "test_task_files.py", "test_stored_formats.py", "suites/test_cache.py"]
    files += ["cli/test_commands.py", "env/test_registry.py", "env/test_tools.py", "env/test_spaces.py"]
    files += ["hints/test_packs.py", "training/test_recipe.py", "suites/bfcl/test_live_web.py"]
    files += ["models/test_endpoint.py"]
    # Of the tests that run on every id, one id will do.
    others = " or ".join(entry.name for entry in ENTRIES if entry.name != "FileSystem")
    run_tests(commands, tmp_path, *(f"tests/{name}" for name in files), "-k", f"not ({others})")
