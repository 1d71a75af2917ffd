"""Requests that delete a file or a folder."""

from functools import partial

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.filesystem.initial_state import record, record_in
from envtune_gym.domains.filesystem.requests import gaps
from envtune_gym.domains.filesystem.requests.answers import deleted, moved
from envtune_gym.domains.filesystem.scene import UNITS, FileScene, Place, tool_result


def delete_file(scene: FileScene) -> Request | None:
    """Delete a file."""
    file = scene.pick_file(lambda file: scene.unchanged(file.place, file.name))
    if file is None:
        return None
    wording = scene.draw.say(
        "Delete {file}.",
        "I don't need {file} any more. Remove it.",
        "Get rid of {file}.",
        "I want {file} deleted.",
        "Could you remove {file}?",
        "Please erase {file} for good.",
    )
    return Request(
        wording.format(file=file.phrase),
        file.go_and_call("rm"),
        gap=gaps.which_file(scene.draw, file, wording.format),
        withhold=("rm",),
        answer=deleted(scene.draw, file.name),
    )


def delete_empty_folder(scene: FileScene) -> Request | None:
    """Delete an empty folder."""

    def empty(place: Place) -> list[str]:
        return [name for name in place.folders if not place.entries[name] and scene.unchanged(place, name)]

    place = scene.pick_place(empty)
    if place is None:
        return None
    name = scene.draw.choice(empty(place))
    wording = scene.draw.say(
        "Delete the empty folder '{}'{}.",
        "The '{}' directory{} is empty, so remove it.",
        "Get rid of the empty '{}' folder{}.",
        "I never used the folder '{}'{}. It can go.",
        "Please remove the empty directory '{}'{}.",
        "There's nothing in the folder '{}'{}. Could you delete it?",
    )
    calls, answer = place.go_and_call("rmdir", dir_name=name), deleted(scene.draw, name)
    return Request(wording.format(name, place.where), calls, withhold=("rmdir", "rm"), answer=answer)


def delete_shorter(scene: FileScene) -> Request | None:
    """Delete whichever of two files is shorter."""

    def originals(place: Place) -> list[str]:
        return [name for name in place.files if scene.unchanged(place, name)]

    place = scene.pick_place(lambda place: len(originals(place)) > 1) if scene.level > 1 else None
    if place is None:
        return None
    mode, unit = scene.draw.choice(list(UNITS.items()))
    names = scene.draw.sample(originals(place), 2)
    first, second = (tool_result(place.file(name).text, "wc", mode=mode)["count"] for name in names)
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


def move_or_delete(scene: FileScene) -> Request | None:
    """Move a file if it mentions something, and otherwise delete it."""
    if scene.level < 2:
        return None
    file = scene.pick_file(
        lambda file: "\n" in file.text and file.destinations and scene.unchanged(file.place, file.name)
    )
    if file is None:
        return None
    wanted = record_in(scene.draw, file.text) if scene.draw.chance(0.5) else record(scene.draw)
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
    render = partial(wording.format, file=file.phrase, wanted=f"the entry '{wanted}'", folder=folder)
    return Request(
        render(),
        [*file.place.route, prerequisite("grep", file_name=file.name, pattern=wanted), act],
        gap=gaps.which_file(scene.draw, file, render)
        or gaps.which_pattern(scene.draw, render(wanted="the entry"), "entry", wanted),
        withhold=("mv", "rm"),
        answer=answer,
    )


def delete_older(scene: FileScene) -> Request | None:
    """Delete the earlier of the two versions that were just compared."""
    last = scene.just_called("diff")
    if last is None or not scene.unchanged(scene.here, old := last.call.arguments["file_name1"]):
        return None
    text = scene.draw.say(
        "Delete the old one of those two.",
        "Good, then the old version can go. Please remove it.",
        "Of those two files, keep the current one and get rid of the old one.",
        "That makes the old version obsolete, so erase it.",
        "Please delete the older version now.",
        "Thanks. Could you remove the old file of the two?",
    )
    return Request(text, [call("rm", file_name=old)], withhold=("rm",), answer=deleted(scene.draw, old))
