"""The direction of imports between the layers, which docs/development.md describes."""

import ast
from pathlib import Path

import envtune_gym

PACKAGE = Path(envtune_gym.__file__).parent
BASE = {"", "errors", "files", "registry"}
# A layer may import the base and the layers on its line, all of which stand above it here.
LAYERS = {
    "core": "",
    "protocols": "core",
    "scoring": "core",
    "env": "core protocols",
    "models": "core protocols",
    "task_files": "core protocols scoring",
    "hints": "core",
    "generation": "core scoring task_files hints",
    "wrappers": "core hints",
    "agents": "core protocols scoring env models wrappers",
    "hints.pipeline": "core env hints models wrappers agents",
    "datasets": "core protocols env agents",
    "conformance": "core protocols env hints generation wrappers agents",
    "authoring": "core scoring hints generation conformance",
    "domains": "core scoring models generation authoring",
    "suites": "core scoring models generation domains",
    "bench": "wrappers agents",
    "baselines": "core protocols models agents",
    "report": "core env agents baselines",
    "integrations": "core models agents baselines",
    "cli": "core protocols env models task_files hints suites agents datasets hints.pipeline bench baselines"
    " report integrations",
    "__main__": "cli",
}


def layer_of(parts):
    return "hints.pipeline" if [*parts[:2]] == ["hints", "pipeline"] else "".join(parts[:1])


def imported(file):
    """The layers that a file imports, even inside a function, but not for annotations alone."""
    tree = ast.parse(file.read_text(encoding="utf-8"))
    tree.body = [node for node in tree.body if not ast.unparse(node).startswith("if TYPE_CHECKING:")]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{file} has a relative import"
            for alias in node.names:
                top, *parts = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")
                if top == "envtune_gym":
                    yield layer_of(parts) if layer_of(parts) in LAYERS else ""


def test_the_layers_form_no_circle():
    order = list(LAYERS)
    for layer, used in LAYERS.items():
        assert set(used.split()) <= set(order[: order.index(layer)]), layer


def test_each_layer_imports_just_what_is_listed():
    found = {}
    for folder, prefix in [(PACKAGE, ()), *((PACKAGE / name, (name,)) for name in ("wrappers", "baselines"))]:
        for file in folder.rglob("*.py"):
            layer = layer_of((*prefix, *file.relative_to(folder).with_suffix("").parts))
            layer = "" if layer in {*BASE, "__init__"} else layer
            found.setdefault(layer, set()).update(set(imported(file)) - {"", layer})
    listed = {"": set()} | {layer: set(used.split()) for layer, used in LAYERS.items()}
    assert {layer: used for layer, used in found.items() if used != listed.get(layer)} == {}
    assert found.keys() == listed.keys()
