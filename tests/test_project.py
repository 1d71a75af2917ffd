"""The documentation's code runs and its links work, and importing the package is light."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from docs.generate import pages
from envtune_gym.baselines import curriculum
from envtune_gym.wrappers import feedback, rewards
from tests.helpers import samples
from tests.mock_server import LOCAL_SERVER, with_server

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
SAMPLES = [
    pytest.param(code, id=page.name)
    for page in PAGES
    if page.name != "trainers.md"  # each of its samples is run by that adapter's tests
    for code in samples(page)
]


@pytest.mark.parametrize("code", SAMPLES)
def test_the_manuals_samples_run(code, request, tmp_path):
    if LOCAL_SERVER in code:
        code = with_server(code, request.getfixturevalue("server"))
    if "BFCL" in code:
        request.getfixturevalue("bfcl_wheel")
    if "Tau2" in code:
        request.getfixturevalue("tau2_data")
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", code],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT / "examples")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


def test_the_domain_how_to_quotes_its_example():
    page = (ROOT / "docs/how-to/write-a-domain.md").read_text(encoding="utf-8")
    example = (ROOT / "examples/mycal.py").read_text(encoding="utf-8")
    parts = [part for code in re.findall(r"```py\n(.*?)```", page, re.DOTALL) for part in code.split("\n\n\n")]
    assert parts
    assert [part for part in parts if part not in example] == []


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page.resolve(), anchor


def anchors(page):
    """Those that GitHub gives its headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = [
        f"{page.relative_to(ROOT)}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_every_page_is_linked_from_another():
    linked = {file for page in PAGES for file, _ in links(page) if file != page.resolve()}
    assert [page.name for page in PAGES[1:] if page.resolve() not in linked] == []


def test_the_generated_pages_are_up_to_date():
    stale = [
        name for name, text in pages().items() if (ROOT / "docs" / name).read_text(encoding="utf-8") != text
    ]
    assert stale == [], "Run: make docs"


@pytest.mark.parametrize("module", [feedback, rewards, curriculum])
def test_the_docstrings_examples(module):
    results = doctest.testmod(module)
    assert results.attempted
    assert not results.failed


def test_the_benchmarks_load():
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "benchmarks", "--collect-only", "-q"], cwd=ROOT, capture_output=True
    )
    assert done.returncode == 0, done.stdout


def test_importing_loads_no_domain_and_no_heavy_library():
    names = subprocess.check_output(
        [sys.executable, "-c", "import sys, envtune_gym; print(*sys.modules)"], text=True
    )
    assert {name for name in names.split() if name.startswith(("envtune_gym.", "torch", "pydantic"))} == {
        "envtune_gym.errors",
        "envtune_gym.registry",
    }
