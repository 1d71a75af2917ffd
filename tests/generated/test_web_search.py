import re

import pytest

from envtune_gym.core.task import VARIANTS
from envtune_gym.domains.web.entities import RELATIONS
from tests.helpers import finish, task_of, world_of
from tests.suites.common import answer, make, run


@pytest.mark.parametrize("level", range(4))
@pytest.mark.parametrize(
    "arguments", [{}, {"snippets": False}, {"snippets": False, "failure_rate": 1}], ids=str
)
def test_the_oracle_finds_everything_through_the_tools(level, arguments, sweep):
    env = make("WebSearch", level=level, variant="all", split="test", **arguments)
    for seed in range(level, level + sweep(16, quick=1)):  # the seed picks the variant
        seen, _ = env.reset(seed=seed)
        steps, turn = finish(env), task_of(env).turns[-1]
        assert steps[-1][1] == 1
        assert turn.answer not in seen
        for observation, *_, info in steps:
            for made in info["calls"]:
                asked = (
                    made["arguments"].get("url") or re.match(r"([A-Z]\w+ )+", made["arguments"]["keywords"])[0]
                )
                assert asked.strip() in seen + observation * (len(info["calls"]) > 1)
            seen += observation
        assert turn.answer in seen


@pytest.mark.parametrize("split", ["train", "test"])
def test_the_question_leads_to_the_answer_by_the_almanacs_pages(split, sweep):
    """It is solved anew here, from the texts alone."""
    env = make("WebSearch", level=3, split=split)
    phrases = {
        phrase: relation for kind in RELATIONS.values() for relation in kind for phrase in relation.phrases
    }

    def solve(text, pages):
        if text in pages:
            return text
        for phrase, relation in phrases.items():
            inner = re.fullmatch(phrase.format("(.+)"), text)
            if inner and (subject := solve(inner[1], pages)):
                facts = (re.fullmatch(relation.sentence.format(subject, "(.+)"), s) for s in pages[subject])
                return next(filter(None, facts))[1]
        return None

    wordings = set()
    for seed in range(sweep(60)):
        question = re.match(r"\w+ is (.+)\?", env.reset(seed=seed)[1]["messages"][-1]["content"])[1]
        pages = {page.title: page.sentences for page in world_of(env).domains[0].site.pages}
        assert env.step(answer(solve(question, pages)))[1] == 1
        wordings |= {r.phrases.index(p) for p, r in phrases.items() if re.search(p.format(".+"), question)}
    assert wordings == ({0} if split == "train" else {1})


def test_no_other_name_on_the_web_passes():
    env = make("WebSearch", level=1)
    for seed in range(12):
        env.reset(seed=seed)
        right = task_of(env).turns[0].answer
        for title in {page.title for page in world_of(env).domains[0].site.pages if "almanac" in page.url}:
            env.reset(seed=seed)
            assert env.step(answer(title))[1] == (title == right)


def test_failures_come_at_the_chosen_rate_whatever_the_order():
    def failures(order, rate):
        env = make("WebSearch", failure_rate=rate, max_steps_per_turn=500)
        return {n for n in order if run(env, "search_engine_query", f"word{n}")["error"] == "network_failure"}

    assert failures(range(400), 0.25) == failures(reversed(range(400)), 0.25)
    assert 70 < len(failures(range(400), 0.25)) < 130
    assert not failures(range(400), 0)


def test_snippets_and_pages():
    env = make("WebSearch", snippets=False)
    page = world_of(env).domains[0].site.pages[0]
    hits = run(env, "search_engine_query", page.title, 3)["result"]
    assert {"title": page.title, "href": page.url} in hits
    assert len(hits) <= 3
    assert run(env, "search_engine_query", page.title, 10**20)["result"][:3] == hits
    for mode, start in (("raw", "<html>"), ("markdown", "# "), ("truncate", page.title)):
        assert run(env, "fetch_url_content", page.url, mode)["result"]["content"].startswith(start)
    failing = [
        ("fetch_url_content", "almanac"),
        ("fetch_url_content", f"{page.url}x"),
        ("search_engine_query", " "),
    ]
    assert [run(env, *made)["error"] for made in failing] == ["invalid_url", "page_not_found", "empty_query"]


def test_variants_and_splits_differ():
    firsts = {
        make("WebSearch", variant=v, split=s).reset(seed=0)[0] for v in VARIANTS for s in ("train", "test")
    }
    assert len(firsts) == 8
