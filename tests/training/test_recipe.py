import pytest

from envtune_gym import UsageError
from envtune_gym.baselines.recipe_files import load_recipe, parse_override

MINIMAL = 'format = 1\n\n[model]\nname = "modèle"\n[env]\nid = "filesystem"\n[training]\nsteps = 3\n'
STAGE = '[[stages]]\nname = "a"\n'


def load(tmp_path, data):
    path = tmp_path / "mine.toml"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return load_recipe(str(path), try_env=True)


def test_the_defaults_are_the_papers(tmp_path):
    training = load(tmp_path, MINIMAL).training
    assert (training.kl_weight, training.clip_low, training.clip_high) == (0.1, 0.2, 0.28)
    assert (training.group_size, training.tasks_per_step, training.learning_rate) == (16, 32, 1e-6)


def test_a_saved_recipe_reads_back_the_same(tmp_path):
    assert load(tmp_path, load_recipe("Quick").to_toml()) == load_recipe("quick")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    assert load(tmp_path, MINIMAL.replace("\n", "\r\n").encode(encoding)) == load(tmp_path, MINIMAL)


def test_keywords_read_in_any_letter_case(tmp_path):
    recipe = load(tmp_path, MINIMAL.replace("[training]", 'variant = "ALL"\n[training]\nreward = "Format"'))
    assert (recipe.env.variant, recipe.training.reward) == ("all", "format")


def stages_of(name, **overrides):
    recipe = load_recipe(name, overrides)
    owns = map(recipe.of_stage, range(len(recipe.curriculum)))
    return [(r.env.variant, r.training.reward, r.training.hints, r.training.tasks_per_step) for r in owns]


def test_the_paper_recipe_and_its_comparisons(tmp_path, bfcl_wheel):
    paper = stages_of("paper")
    assert paper == [
        ("base", "format", True, 16),
        ("base", "progress", True, 32),
        ("all", "progress", True, 32),
        ("all", "progress", False, 32),
    ]
    assert stages_of("paper-single-stage") == paper[2:3]
    assert [stage[2] for stage in stages_of("paper-no-hints")] == [False] * 4
    assert [stage[1] for stage in stages_of("paper-binary")] == ["format", *["success"] * 3]
    assert [load_recipe(f"paper-{name}-kl").training.kl_weight for name in ("low", "no")] == [0.001, 0]
    assert stages_of("paper", **{"stages.4.hints": True})[3] == paper[2]
    saved = load_recipe("paper-binary").to_toml()
    assert "extends" not in saved
    assert load(tmp_path, saved) == load_recipe("paper-binary")


def test_overrides_are_typed():
    given = ["training.learning_rate = 2e-4", "training.hints=False", "model.name=org/m-1.5", "env.level=3"]
    recipe = load_recipe("quick", dict(map(parse_override, given)))
    assert (recipe.training.learning_rate, recipe.training.hints) == (2e-4, False)
    assert (recipe.model.name, recipe.env.level) == ("org/m-1.5", 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            MINIMAL + "learning_rat = 1.0",
            r"mine.toml, line 9, training.learning_rat: .* training.learning_rate",
        ),
        (MINIMAL + "Hints = true", r"line 9, .* nearest is training.hints"),
        (MINIMAL + "level = 1", r"nearest is env.level"),
        (MINIMAL + 'group_size = "8"', r"line 9, training.group_size: .* integer"),
        (MINIMAL + "group_size = 1", r"greater than or equal to 2"),
        (MINIMAL + 'optimizer = "muon"', r"set model.lora_rank"),
        (MINIMAL + STAGE + "guided = true", r"guided needs a model.lora_rank"),
        (MINIMAL + "distil_hints = true\nvllm_memory = 0.3", r"distil_hints can't use vLLM"),
        (
            MINIMAL.replace("[training]", 'user = "a/model"\n[training]') + "distil_hints = true",
            r"the user can't be a model",
        ),
        (MINIMAL + "learning_rate = nan", r"finite"),
        ("sampling = 1\n" + MINIMAL, r"line 1, sampling: this is a section"),
        (MINIMAL + "[sampling]\ntemperature = 0", r"above 0"),
        (MINIMAL + "hints = yes", r"mine.toml is not valid TOML.* line 9"),
        (MINIMAL.replace("steps = 3", ""), r"training.steps: this is required"),
        (MINIMAL.replace("format = 1", "format = 2"), r"has format = 2"),
        (MINIMAL.replace("[training]", 'protocol = "xml"\n[training]'), r"line 7, env.protocol: .* 'native'"),
        (MINIMAL.replace("filesystem", "files"), r"line 6, env.id: .*envtune list"),
        ("", r"has no format"),
        (MINIMAL + STAGE + STAGE + 'variant = "hard"', r"line 11, stages.2: variant='hard'"),
        (MINIMAL + STAGE + "min_step = 2", r"line 11, stages.1.min_step: .* nearest is stages.1.min_steps"),
        (MINIMAL + STAGE + "min_steps = 3\nmax_steps = 2", r"line 9, stages.1: min_steps can't be above"),
        (MINIMAL + '[[mix]]\nid = "telecom"\nvariant = "all"', r"line 9, mix.1: This env has no argument"),
        ('extends = "mine.toml"\n' + MINIMAL, r"extends itself"),
        ('extends = "slow"\n' + MINIMAL, r"no recipe 'slow'"),
        (MINIMAL.encode("latin-1"), r"mine.toml, line 4: .* UTF-8"),
    ],
)
def test_a_mistake_is_located_and_explained(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        load(tmp_path, text)


def test_a_mistake_in_a_flag_is_not_blamed_on_the_file():
    with pytest.raises(UsageError, match=r"On the command line, steps: .* training.steps"):
        load_recipe("quick", {"steps": 3})
