"""Kinds of request in which the files decide what is to be done, so the agent has to look first."""

from functools import partial

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.filesystem import tree
from envtune_gym.domains.filesystem.changes import deleted, moved
from envtune_gym.domains.filesystem.gaps import nameless, which_file, which_sought
from envtune_gym.domains.filesystem.scene import READERS, UNITS, FileScene, Place, view
from envtune_gym.domains.filesystem.worlds import record
from envtune_gym.generation.wording import listing


def delete_shorter(scene: FileScene) -> Request | None:
    """Delete whichever of two files is shorter."""

    def originals(place: Place) -> list[str]:
        return [name for name in place.files if scene.untouched(place, name)]

    place = scene.place(lambda place: len(originals(place)) > 1) if scene.level > 1 else None
    if place is None:
        return None
    mode, unit = scene.draw.choice(list(UNITS.items()))
    names = scene.draw.sample(originals(place), 2)
    first, second = (view(place.file(name).text, "wc", mode=mode)["count"] for name in names)
    if first == second:
        return None
    both = f"'{names[0]}' and '{names[1]}'{place.where}"
    text = scene.draw.say(
        f"Of {both}, delete whichever has fewer {unit}.",
        f"I only need one of {both}. Keep the one with more {unit}, and remove the other.",
        f"Look at {both}, and get rid of the one that is shorter, counting {unit}.",
        f"Between {both}, the file with the lower number of {unit} can be discarded.",
        f"Compare {both}, and delete the one with fewer {unit}.",
        f"Please remove whichever of {both} has the smaller number of {unit}.",
    )
    counts = [prerequisite("wc", file_name=name, mode=mode) for name in names]
    shorter, (fewer, more) = names[second < first], sorted((first, second))
    return Request(
        text,
        [*place.route, *counts, call("rm", file_name=shorter)],
        withhold=("rm",),
        answer=f"{deleted(scene.draw, shorter)} It had fewer {unit}: {fewer} against {more}.",
    )


def keep_if_mentioned(scene: FileScene) -> Request | None:
    """Move a file if it mentions something, and otherwise delete it."""
    if scene.level < 2:
        return None
    file = scene.file(
        lambda file: "\n" in file.text and file.destinations and scene.untouched(file.place, file.name)
    )
    if file is None:
        return None
    wanted = _record_in(scene, file.text) if scene.draw.chance(0.5) else record(scene.draw)
    folder = scene.draw.choice(file.destinations)
    wording = scene.draw.say(
        "If {file} mentions {wanted}, move it into the '{folder}' folder. Otherwise delete it.",
        "Delete {file} unless it mentions {wanted}, in which case move it into the '{folder}' folder.",
        "See if {file} mentions {wanted}. If so, move it to the '{folder}' folder, and if not, remove it.",
        "Provided {file} mentions {wanted}, move it to the '{folder}' folder. Failing that, erase it.",
        "Please move {file} to the '{folder}' folder if it contains {wanted}, and delete it if it doesn't.",
        "Look for {wanted} in {file}. Move the file to the '{folder}' folder if it's there, or else delete it.",
    )
    if wanted in file.text:
        act = call("mv", source=file.name, destination=folder)
        answer = f"It mentions '{wanted}'. {moved(scene.draw, file.name, folder)}"
    else:
        act = call("rm", file_name=file.name)
        answer = f"It made no mention of '{wanted}'. {deleted(scene.draw, file.name)}"
    words = partial(wording.format, file=file.phrase, wanted=f"the entry '{wanted}'", folder=folder)
    return Request(
        words(),
        [*file.place.route, prerequisite("grep", file_name=file.name, pattern=wanted), act],
        which_file(scene.draw, file, words)
        or which_sought(scene.draw, words(wanted="the entry"), "entry", wanted),
        withhold=("mv", "rm"),
        answer=answer,
    )


def rename_by_content(scene: FileScene) -> Request | None:
    """Rename the one file in a folder that mentions something."""
    file = scene.file(lambda file: "\n" in file.text, loosely=False) if scene.level > 1 else None
    if file is None:
        return None
    place, wanted = file.place, _record_in(scene, file.text)
    if sum(isinstance(node, str) and wanted in node for _, node in tree.walk(place.entries)) > 1:
        return None
    name = scene.name_like(file)
    wording = scene.draw.say(
        "One file{where} mentions '{wanted}'. Rename it{name}.",
        "Find the file{where} that has a line about '{wanted}', and change its name{name}.",
        "I noted '{wanted}' in some file{where}, and I forget which. Please rename that one{name}.",
        "Whichever file{where} refers to '{wanted}' ought to be renamed{name}.",
        "Please rename the file{where} that contains '{wanted}'{name}.",
        "There's a file{where} with '{wanted}' in it. Could you change its name{name}?",
    )
    search = [prerequisite("ls"), prerequisite("grep", file_name=file.name, pattern=wanted)]
    return Request(
        wording.format(where=place.where, wanted=wanted, name=f" to '{name}'"),
        [*place.route, *search, call("mv", source=file.name, destination=name)],
        nameless(scene.draw, wording.format(where=place.where, wanted=wanted, name=""), name),
        withhold=(*READERS, "mv", "rm"),
        subject=(*place.path, name),
        answer=f"'{file.name}' mentions '{wanted}', so I renamed it to '{name}'.",
    )


def gather_by_extension(scene: FileScene) -> Request | None:
    """Move all of a folder's files of one type."""
    file = scene.file(lambda file: file.destinations, loosely=False) if scene.level else None
    if file is None:
        return None
    place, ending = file.place, file.ending
    names = [name for name in place.files if name.endswith(ending)]
    folder = scene.draw.choice(file.destinations)
    if len(names) > 3 or any(folder not in place.file(name).destinations for name in names):
        return None
    files, target = f"'{ending}' file directly{place.where}", f"the '{folder}' folder"
    text = scene.draw.say(
        f"Move every {files} into {target}.",
        f"Each {files} belongs in {target}. Please move it there.",
        f"If you see any {files}, move it over to {target}.",
        f"Sweep every {files} away into {target}.",
        f"Please move each {files} to {target}.",
        f"Could you put every {files} into {target}?",
    )
    moves = [call("mv", source=name, destination=folder) for name in names]
    quoted = listing([f"'{name}'" for name in names])
    answer = scene.draw.choice(("I moved {} into '{}'.", "I've moved {} to the '{}' folder.")).format(
        quoted, folder
    )
    return Request(text, [*place.route, prerequisite("ls"), *moves], withhold=("mv", "rm"), answer=answer)


def _record_in(scene: FileScene, text: str) -> str:
    return " ".join(scene.draw.choice(text.splitlines()).split()[:2])
