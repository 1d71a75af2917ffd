"""Kinds of request that change the files. These are judged on the tree, so any route will do.

`withhold` also lists the tools that offer a way round: a copy and a deletion make a move, for example.
"""

from envtune_gym.domains.filesystem.scene import (
    UNITS,
    WRITERS,
    File,
    FileScene,
    Place,
    nameless,
    view,
    write_new,
)
from envtune_gym.domains.filesystem.worlds import FOLDERS, file_name, line
from envtune_gym.generation.request import Gap, Request, call, means


def create_folder(scene: FileScene) -> Request | None:
    """Create a folder."""
    place = scene.place()
    if place is None:
        return None
    name = scene.draw.fresh(FOLDERS)
    wording = scene.draw.say(
        "Create a folder{name}{where}.",
        "I need a new directory{name}{where}.",
        "Make a new folder{name}{where}.",
        "Set up a directory{name}{where} for me.",
    )
    return Request(
        wording.format(name=f" called '{name}'", where=place.where),
        place.then("mkdir", dir_name=name),
        nameless(wording.format(name="", where=place.where), name),
        withhold=("mkdir", "cp"),
    )


def create_file(scene: FileScene) -> Request | None:
    """Create an empty file."""
    place = scene.place()
    if place is None:
        return None
    name = file_name(scene.draw)
    wording = scene.draw.say(
        "Create an empty file{name}{where}.",
        "I need a new, empty file{name}{where}.",
        "Make a blank file{name}{where}.",
        "Start a file{name}{where}, with nothing in it yet.",
    )
    return Request(
        wording.format(name=f" called '{name}'", where=place.where),
        place.then("touch", file_name=name),
        nameless(wording.format(name="", where=place.where), name),
        withhold=("touch", "cp"),
        subject=(*place.path, name),
    )


def overwrite_file(scene: FileScene) -> Request | None:
    """Replace a file's text."""
    # Never over the conversation's own writing, which an agent could then skip for free.
    file = scene.file(lambda file: not file.text or scene.untouched(file.place, file.name))
    if file is None:
        return None
    content = line(scene.draw)
    wording = scene.draw.say(
        "Replace the contents of {file} with {text}.",
        "Write {text} to {file}, in place of what it holds.",
        "Overwrite {file} with {text}.",
        "From now on {file} should hold only {text}.",
    )
    return Request(
        wording.format(file=file.phrase, text=f"'{content}'"),
        file.place.then("echo", content=content, file_name=file.name),
        Gap(wording.format(file=file.phrase, text="my new text"), "What is the text?", f"It's '{content}'."),
        withhold=("echo",),
        subject=file.path,
    )


def write_new_file(scene: FileScene) -> Request | None:
    """Write to a file that has to be created first."""
    place = scene.place()
    if place is None:
        return None
    name, content = file_name(scene.draw), line(scene.draw)
    wording = scene.draw.say(
        "Save '{text}' in a new file{name}{where}.",
        "I need a new file{name}{where} that holds just '{text}'.",
        "Put the words '{text}' in a fresh file{name}{where}.",
        "Jot down '{text}' for me, in a file of its own{name}{where}.",
    )
    return Request(
        wording.format(text=content, name=f" called '{name}'", where=place.where),
        [*place.route, *write_new(name, content)],
        nameless(wording.format(text=content, name="", where=place.where), name),
        withhold=WRITERS,
        subject=(*place.path, name),
    )


def record_count(scene: FileScene) -> Request | None:
    """Save a count of one file in another."""
    file = scene.file(lambda file: file.text)
    if file is None:
        return None
    mode, unit = scene.draw.choice(list(UNITS.items()))
    name = file_name(scene.draw)
    wording = scene.draw.say(
        "Count the {unit} in {file}, and save just that number next to it in a new file{name}.",
        "Next to {file}, I want a new file{name} that holds its number of {unit}, in digits and nothing else.",
        "Work out how many {unit} {file} has, and put the bare figure beside it in a new file{name}.",
    )
    count = view(file.text, "wc", mode=mode)["count"]
    return Request(
        wording.format(unit=unit, file=file.phrase, name=f" called '{name}'"),
        [*file.place.route, means("wc", file_name=file.name, mode=mode), *write_new(name, str(count))],
        nameless(wording.format(unit=unit, file=file.phrase, name=""), name),
        withhold=WRITERS,
    )


def rename_file(scene: FileScene) -> Request | None:
    """Rename a file."""
    file = scene.file()
    if file is None:
        return None
    name = scene.name_like(file)
    text = scene.draw.say(
        f"Rename {file.phrase} to '{name}'.",
        f"Change the name of {file.phrase} to '{name}'.",
        f"I'd rather {file.phrase} were called '{name}'.",
    )
    return Request(
        text,
        file.place.then("mv", source=file.name, destination=name),
        nameless(f"Give {file.phrase} a different name.", name),
        withhold=("mv", "rm"),
        subject=(*file.place.path, name),
    )


def duplicate_file(scene: FileScene) -> Request | None:
    """Copy a file to a new name."""
    file = scene.file(lambda file: file.text)
    if file is None:
        return None
    name = scene.name_like(file)
    beside = " Leave it in the same folder." if scene.level else ""
    wording = scene.draw.say(
        "Make a copy of {file}{name}.{beside}",
        "I need a duplicate of {file}{name}.{beside}",
        "Keep {file}, and add a second one just like it{name}.{beside}",
    )
    return Request(
        wording.format(file=file.phrase, beside=beside, name=f", named '{name}'"),
        file.place.then("cp", source=file.name, destination=name),
        nameless(wording.format(file=file.phrase, beside=beside, name=""), name),
        withhold=("cp", "echo"),
    )


def move_into_folder(scene: FileScene) -> Request | None:
    """Move a file into a folder."""
    file = scene.file(lambda file: file.destinations)
    if file is None:
        return None
    folder = scene.draw.choice(file.destinations)
    wording = scene.draw.say("Move {} into {}.", "Please move {} over to {}.", "Take {} and put it away in {}.")
    return Request(
        wording.format(file.phrase, f"the '{folder}' folder"),
        file.place.then("mv", source=file.name, destination=folder),
        _which_folder(wording, file, folder),
        withhold=("mv", "rm"),
        subject=(*file.place.path, folder, file.name),
    )


def copy_into_folder(scene: FileScene) -> Request | None:
    """Copy a file into a folder."""
    file = scene.file(lambda file: file.text and file.destinations)
    if file is None:
        return None
    folder = scene.draw.choice(file.destinations)
    wording = scene.draw.say(
        "Copy {} into {}.", "Please copy {} over to {}.", "Back up {} to {}, under the same name."
    )
    return Request(
        wording.format(file.phrase, f"the '{folder}' folder"),
        file.place.then("cp", source=file.name, destination=folder),
        _which_folder(wording, file, folder),
        withhold=("cp", "echo"),
    )


def move_into_new_folder(scene: FileScene) -> Request | None:
    """Move a file into a folder that has to be created first."""
    file = scene.file()
    if file is None:
        return None
    folder = scene.draw.fresh(FOLDERS)
    wording = scene.draw.say(
        "Move {file} into a new subfolder{name}, right where it is now.",
        "Next to {file} I want a new folder{name}, with the file moved into it.",
        "Tuck {file} away in a subfolder of its own{name}, created on the spot.",
    )
    return Request(
        wording.format(file=file.phrase, name=f" called '{folder}'"),
        [*file.place.route, means("mkdir", dir_name=folder), call("mv", source=file.name, destination=folder)],
        nameless(wording.format(file=file.phrase, name=""), folder),
        withhold=("mkdir", "cp"),
        subject=(*file.place.path, folder, file.name),
    )


def delete_file(scene: FileScene) -> Request | None:
    """Delete a file."""
    file = scene.file(lambda file: scene.untouched(file.place, file.name))
    if file is None:
        return None
    wording = scene.draw.say(
        "Delete {file}.",
        "I don't need {file} any more. Remove it.",
        "Get rid of {file}.",
        "Please erase {file} for good.",
    )
    calls = file.place.then("rm", file_name=file.name)
    return Request(wording.format(file=file.phrase), calls, file.unnamed(wording), withhold=("rm",))


def delete_empty_folder(scene: FileScene) -> Request | None:
    """Delete an empty folder."""

    def empty(place: Place) -> list[str]:
        return [name for name in place.folders if not place.entries[name] and scene.untouched(place, name)]

    place = scene.place(empty)
    if place is None:
        return None
    name = scene.draw.choice(empty(place))
    text = scene.draw.say(
        f"Delete the empty folder '{name}'{place.where}.",
        f"The '{name}' directory{place.where} is empty, so remove it.",
        f"Get rid of the empty '{name}' folder{place.where}.",
        f"I never used the folder '{name}'{place.where}. It can go.",
    )
    return Request(text, place.then("rmdir", dir_name=name), withhold=("rmdir", "rm"))


def _which_folder(wording: str, file: File, folder: str) -> Gap | None:
    if len(file.destinations) < 2:
        return None
    return Gap(wording.format(file.phrase, "another folder"), "Which folder?", f"The '{folder}' folder.")
