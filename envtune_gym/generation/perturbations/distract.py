"""`distract`: twins of the task's tools that do nothing, and tools that have no bearing on any request."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from envtune_gym.core.domain import Domain
from envtune_gym.core.task import Task
from envtune_gym.core.tool import tool
from envtune_gym.core.tool_doc import ToolDoc
from envtune_gym.core.view import ShownTool, Twin, View
from envtune_gym.generation.draw import Draw

_LONGEST_NAME = 64


class _Kind(NamedTuple):
    """A kind of twin. Its caveat goes in the summary too, since compact docs show nothing else."""

    names: tuple[str, ...]
    caveats: tuple[str, ...]
    result: dict[str, Any]
    error: str = ""


_KINDS = (
    _Kind(
        ("{}_v1", "legacy_{}", "{}_classic"),
        (
            "This version has been retired, and every call to it fails.",
            "Deprecated: it is still listed, but no longer works.",
            "It belongs to the old interface, which is switched off.",
        ),
        {"error": "This tool has been retired"},
        "tool_retired",
    ),
    _Kind(
        ("{}_v2", "{}_next", "beta_{}"),
        (
            "This version is not released yet, and every call to it fails.",
            "It is announced for a later release, and does not work so far.",
            "Only its description exists for now: calls are refused.",
        ),
        {"error": "This tool is not released yet"},
        "tool_retired",
    ),
    _Kind(
        ("{}_sandbox", "sim_{}", "{}_staging"),
        (
            "It runs in an empty sandbox, and neither reads nor changes the real data.",
            "For integration tests only: it gives a canned reply, and does none of this for real.",
            "This copy is a mock-up, with no real effect and no real result.",
        ),
        {"sandbox": True, "note": "A mock reply. No real data was read or changed."},
    ),
    _Kind(
        ("draft_{}", "{}_template", "prepare_{}"),
        (
            "It only saves the call as a draft, which is never carried out.",
            "The call is kept as a template, and is not run.",
            "Nothing is run: the arguments are merely stored as a draft.",
        ),
        {"draft": True, "note": "Saved as a draft. The call was not carried out."},
    ),
    _Kind(
        ("{}_dry_run", "lint_{}", "{}_precheck"),
        (
            "It only checks the types of the arguments, and does not carry the call out.",
            "A dry run: it tells whether the call is well formed, and nothing more.",
            "Only the form of the arguments is tested; the call itself is not made.",
        ),
        {"well_formed": True, "note": "Only the form of the arguments was checked. The call was not run."},
    ),
)


@dataclass
class Extras(Domain):
    """Tools about the API itself. No request is about that, so none can stand in for a real tool."""

    name = "extras"

    @tool
    def get_api_release(self) -> dict[str, str]:
        """Tell which release of this API is running."""
        return {"release": "juniper", "channel": "stable"}

    @tool
    def get_api_changelog(self, release: str = "latest") -> dict[str, list[str]]:
        """Show what changed in a release of this API."""
        return {"changes": ["Faster responses", "Clearer error messages"]}

    @tool
    def ping_api_gateway(self) -> dict[str, str]:
        """Check that the gateway of this API answers. It says nothing about any other tool."""
        return {"gateway": "reachable"}

    @tool
    def list_api_locales(self) -> dict[str, list[str]]:
        """List the languages into which this API's documentation is translated."""
        return {"locales": ["en-GB", "de-DE", "pt-BR", "ja-JP"]}

    @tool
    def get_api_license(self) -> dict[str, str]:
        """Show the license of this API's client libraries."""
        return {"license": "MIT"}

    @tool
    def list_api_clients(self, language: str | None = None) -> dict[str, list[str]]:
        """List the client libraries of this API, for all programming languages or for one."""
        libraries = ["python", "go", "java", "typescript"]
        return {"libraries": [name for name in libraries if name == (language or name).lower()]}

    @tool
    def search_api_glossary(self, term: str) -> dict[str, list[str]]:
        """Look up a technical term in this API's glossary. It holds none of the user's data."""
        entries = ["endpoint: an address that takes calls", "schema: the form of a call's arguments"]
        return {"entries": [entry for entry in entries if entry.startswith(term.lower())]}

    @tool
    def get_api_maintenance_window(self) -> dict[str, str]:
        """Tell when this API itself is next due for maintenance."""
        return {"maintenance": "unplanned so far"}


def with_distractors(task: Task, view: View, draw: Draw) -> View:
    """Only tools that are shown from the start get a twin, so that none gives a withheld tool away."""
    shown = [doc.name for doc in task.tools]
    called = {call.name for turn in task.turns for call in turn.calls}
    needed, others = ([name for name in shown if (name in called) == is_needed] for is_needed in (True, False))
    # If only the tools that are needed had twins, a twin would point to the solution.
    most = 1 if len(shown) <= 6 else 3
    originals = [name for names in (needed, others) for name in draw.sample(names, min(most, len(names)))]
    taken, twins, added = set(task.world.tools), {}, []
    for original in originals:
        kind, doc = draw.choice(_KINDS), view.tools[original].doc
        name, caveat = draw.choice(kind.names).format(original), draw.say(*kind.caveats)
        if name not in taken and len(name) <= _LONGEST_NAME:
            taken.add(name)
            twins[name] = Twin(original, kind.result, kind.error)
            added.append(
                ToolDoc(name, f"{doc.summary} {caveat}", f"{doc.description} {caveat}", doc.parameters)
            )
    added += [Extras.tools[name].doc for name in draw.words(list(Extras.tools), most) if name not in taken]
    tools = list(view.tools.items())
    for doc in added:
        own = ShownTool(doc, {name: name for name in doc.parameters["properties"]})
        tools.insert(draw.randint(0, len(tools)), (doc.name, own))
    return replace(view, tools=dict(tools), twins=twins, extras=Extras())
