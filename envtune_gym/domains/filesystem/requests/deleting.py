"""Requests that delete a file or a folder."""

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.filesystem.initial_state import record, record_in
from envtune_gym.domains.filesystem.requests import gaps
from envtune_gym.domains.filesystem.requests.answers import deleted, moved
from envtune_gym.domains.filesystem.scene import UNITS, FileScene, Place, tool_result
from envtune_gym.generation.scene import require


def delete_file(scene: FileScene) -> Request:
    """Delete a file."""
    file = scene.pick_file(lambda file: scene.unchanged(file.place, file.name))
    text = scene.say(
        f"delete {file}",
        f"I don't need {file} any more. Remove it.",
        f"get rid of {file}",
        f"I've got a copy of {file} on another machine, so you can delete it here.",
        f"Please erase {file} for good.",
        f"I'm done with {file}, so bin it.",
    )
    return scene.ask(text, file.go_and_call("rm"), deleted(scene.draw, file.name), file.which)


def delete_empty_folder(scene: FileScene) -> Request:
    """Delete an empty folder."""
    place, name = scene.pick_entry(
        lambda at: [name for name in at.folders if not at.entries[name] and scene.unchanged(at, name)]
    )
    text = scene.say(
        f"delete the empty folder '{name}'{place.where}",
        f"The '{name}' directory{place.where} is empty, so remove it.",
        f"I never used the folder '{name}'{place.where}. It can go.",
        f"There's nothing in the folder '{name}'{place.where}. Could you delete it?",
    )
    calls = place.go_and_call("rmdir", dir_name=name)
    return scene.ask(text, calls, deleted(scene.draw, name), withhold=("rmdir", "rm"))


def delete_shorter(scene: FileScene) -> Request:
    """Delete whichever of two files is shorter."""
    require(scene.level > 1)

    def originals(place: Place) -> list[str]:
        return [name for name in place.files if scene.unchanged(place, name)]

    place = scene.pick_place(lambda place: len(originals(place)) > 1)
    mode, unit = scene.pick(list(UNITS.items()))
    names = scene.draw.sample(originals(place), 2)
    first, second = (tool_result(place.file(name).text, "wc", mode=mode)["count"] for name in names)
    require(first != second)
    both = f"'{names[0]}' and '{names[1]}'{place.where}"
    text = scene.say(
        f"Of {both}, delete whichever has fewer {unit}.",
        f"I only need one of {both}. Keep the one with more {unit}, and remove the other.",
        f"look at {both}, and get rid of the one with fewer {unit}",
        f"One of {both} is just a stub, the one with fewer {unit}. Please delete it.",
    )
    counts = [prerequisite("wc", file_name=name, mode=mode) for name in names]
    shorter, (fewer, more) = names[second < first], sorted((first, second))
    answer = f"{deleted(scene.draw, shorter)} It had fewer {unit}: {fewer} against {more}."
    return scene.ask(text, [*place.route, *counts, call("rm", file_name=shorter)], answer)


def move_or_delete(scene: FileScene) -> Request:
    """Move a file if it mentions something, and otherwise delete it."""
    require(scene.level > 1)
    file = scene.pick_file(
        lambda file: "\n" in file.text and file.destinations and scene.unchanged(file.place, file.name)
    )
    wanted = record_in(scene.draw, file.text) if scene.draw.chance(0.5) else record(scene.draw)
    entry, folder = gaps.pattern("entry", wanted), scene.pick(file.destinations)
    text = scene.say(
        f"If {file} mentions {entry}, move it into the '{folder}' folder. Otherwise delete it.",
        f"Delete {file}. Unless it mentions {entry}, that is: then move it into the '{folder}' folder.",
        f"I only need {file} if it has {entry}. If so, move it to the '{folder}' folder; if not, remove it.",
        f"move {file} to the '{folder}' folder if it contains {entry}, and delete it if it doesn't",
    )
    if wanted in file.text:
        act = call("mv", source=file.name, destination=folder)
        answer = f"It mentions '{wanted}'. {moved(scene.draw, file.name, folder)}"
    else:
        act = call("rm", file_name=file.name)
        answer = f"It made no mention of '{wanted}'. {deleted(scene.draw, file.name)}"
    calls = [*file.place.route, prerequisite("grep", file_name=file.name, pattern=wanted), act]
    return scene.ask(text, calls, answer, file.which, entry, withhold=("mv", "rm"))


def delete_older(scene: FileScene) -> Request:
    """Delete the earlier of the two versions that were just compared."""
    old = scene.just_called("diff").call.arguments["file_name1"]
    require(scene.unchanged(scene.here, old))
    text = scene.say(
        "delete the old one of those two",
        "Good, then the old version can go. Please remove it.",
        "OK, keep the current one and get rid of the old one.",
        "Thanks. I won't be needing the older version, so could you remove it?",
    )
    return scene.ask(text, [call("rm", file_name=old)], deleted(scene.draw, old))
