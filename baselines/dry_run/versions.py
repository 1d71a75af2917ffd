"""Holds the installed packages against what we, TRL and vLLM declare that they need."""

from collections.abc import Iterator
from importlib import metadata

from packaging.requirements import Requirement

PACKAGES = ("torch", "transformers", "trl", "peft", "accelerate", "datasets", "vllm")


def installed() -> dict[str, str]:
    versions = {}
    for name in PACKAGES:
        try:
            versions[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            continue
    return versions


def conflicts(uses_vllm: bool) -> Iterator[str]:
    """A sentence for each package whose version is out of bounds."""
    versions, askers = installed(), [("envtune-gym", "train")]
    if uses_vllm and "vllm" in versions:
        askers += [("trl", "vllm"), ("vllm", "")]
    for asker, extra in askers:
        for need in map(Requirement, metadata.requires(asker) or ()):
            applies = need.name in versions and (not need.marker or need.marker.evaluate({"extra": extra}))
            if applies and not need.specifier.contains(versions[need.name], prereleases=True):
                yield f"{asker} needs {need.name}{need.specifier}, and {versions[need.name]} is installed."
