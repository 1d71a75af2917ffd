"""`envtune report`, on run folders whose episodes are scripted."""

import json
import xml.etree.ElementTree as ET
from html.parser import HTMLParser

import pytest
from matplotlib.figure import Figure

from envtune_gym.agents.driver import Oracle, play
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.env import ToolEnv
from tests.cli import envtune
from tests.helpers import ANSWER, RepliesThenOracle, call
from tests.suites.common import make

MARKUP = '</pre></details><script>document.title="x"</script><img src=x onerror=alert(1)>&amp;'
# Its first turn asks to delete meetings/feedback.txt.
TASK = "FileSystem/train/L1/base/9258"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, name, attributes):
        self.elements.append((name, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)


def make_run(path, stages):
    recipe = load_recipe("quick", {"env.max_steps_per_turn": 20, "model.name": "<b>model</b>"})
    folder = RunFolder(path)
    (path / "transcripts").mkdir(parents=True)
    (path / "recipe.toml").write_text(recipe.to_toml())
    for step, stage in enumerate(stages, 1):
        figures = {"progress": step / 10, "kl": None, "grad_norm": float("nan") if step == 2 else 1.0}
        folder.add_metrics({"step": step, "stage": stage, "stage_ended": None, **figures})
    wrong = (
        MARKUP,
        call("rm", file_name="meetings/feedback.txt"),
        call("mkdir", dir_name="stray"),
        ANSWER,
        ANSWER,
    )
    for policy in (RepliesThenOracle(*wrong), Oracle()):
        (transcript,) = play([recipe.env.make("train", hints=True)], [TASK], policy)
        folder.add_transcripts("train", [(recipe.env, transcript)], step=1)
    return path


@pytest.fixture
def runs(tmp_path):
    return make_run(tmp_path / "a", ["one", "one", MARKUP, MARKUP]), make_run(tmp_path / "b", ["only"] * 2)


@pytest.fixture
def figures(monkeypatch):
    """The figures that get saved."""
    saved, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda self, *a, **k: (saved.append(self), save(self, *a, **k)))
    return saved


def test_the_page_has_curves_stages_hints_and_the_difference_in_state(runs, tmp_path, figures):
    envtune("report", *runs, "--output", tmp_path / "r.html")
    page = Page(tmp_path / "r.html")
    drawn = {
        axes.get_title("left"): [(line.get_linestyle(), list(line.get_xdata())) for line in axes.lines]
        for figure in figures
        for axes in figure.axes
    }
    stage = ("--", [2.5, 2.5])
    assert drawn == {
        "Progress": [("-", [1, 2, 3, 4]), stage, ("-", [1, 2])],
        "Gradient norm": [("-", [1, 3, 4]), stage, ("-", [1])],
    }
    assert list(figures[0].axes[0].lines[0].get_ydata()) == [0.1, 0.2, 0.3, 0.4]
    assert [name for name, _ in page.elements].count("svg") == 2

    text = "|".join(page.texts)
    assert "Hint: 'meetings/feedback.txt' is a path" in text
    assert "Turn 1 failed: the state was wrong|state|Expected " in text
    assert 'Expected no filesystem.root["stray"], found {}.|reference|cd {"folder": "meetings"}' in text
    assert text.count("Turn 2 passed") == 2


def test_markup_stays_text_and_nothing_is_loaded(runs, tmp_path):
    envtune("report", runs[0], "--output", tmp_path / "r.html")
    page = Page(tmp_path / "r.html")
    assert {MARKUP, "<b>model</b>"} <= set(page.texts)
    assert not {name for name, _ in page.elements} & {"script", "img", "link"}
    assert not {key for _, attributes in page.elements for key in attributes} & {"src", "href", "onerror"}
    assert {attributes.get("xlink:href", "#")[0] for _, attributes in page.elements} == {"#"}


@pytest.mark.filterwarnings("error")
def test_a_name_in_a_chart_stays_text(tmp_path):
    run = make_run(tmp_path / "a", ["one", "$\\nope{$ <b>&\u4e2d\x1b"])
    envtune("report", run, "--output", tmp_path / "r.svg")
    assert "2. $\\nope{$ <b>&\u4e2d\\x1b" in ET.parse(tmp_path / "r.svg").getroot().itertext()


def test_an_episode_that_plays_differently_now_is_shown_without_the_reference(runs, tmp_path):
    log = runs[0] / "transcripts/train.jsonl"
    request = RunFolder(runs[0]).read_transcripts("train")[0].messages[1]["content"]
    log.write_text(log.read_text().replace(json.dumps(request), '"Drop it."'))
    envtune("report", runs[0], "--output", tmp_path / "r.html")
    text = "|".join(Page(tmp_path / "r.html").texts)
    assert ("plays the episode differently" in text, "|reference|" in text) == (True, False)


@pytest.mark.parametrize(
    ("arguments", "task_id"),
    [
        ({"id": "EnvTune/WebSearch-v0"}, "WebSearch/test/L2/base/0"),
        ({"id": "EnvTune/BFCLMemory-v0", "store": "rec_sum"}, "memory_rec_sum_3-customer-3"),
    ],
)
def test_a_question_shows_its_answer_and_is_not_played_again(runs, tmp_path, monkeypatch, arguments, task_id):
    make(arguments["id"].removeprefix("EnvTune/").removesuffix("-v0"))  # skips without the data
    settings = EnvSettings(**arguments)
    (right,), (wrong,) = (
        play([settings.make("test")], [task_id], policy)
        for policy in (Oracle(), RepliesThenOracle(*[ANSWER] * 200))
    )
    RunFolder(runs[0]).add_transcripts("train", [(settings, wrong)], step=2)
    monkeypatch.setattr(ToolEnv, "step", lambda *_: pytest.fail("A tool might reach the network."))
    envtune("report", runs[0], "--episodes", 1, "--output", tmp_path / "r.html")
    text = "|".join(Page(tmp_path / "r.html").texts)
    answer = right.messages[-1]["content"].partition("<answer>")[2].removesuffix("</answer>")
    assert f'the answer "{answer}"' in text
    assert "The state is" not in text


def test_mistakes_get_a_message_and_no_file(runs, tmp_path):
    assert "no run folder" in envtune("report", tmp_path, "--output", tmp_path / "r.html", status=1)
    assert not (tmp_path / "r.html").exists()
    assert "never overwritten" in envtune("report", runs[0], "--output", runs[0] / "recipe.toml", status=1)
