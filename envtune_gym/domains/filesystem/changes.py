"""Kinds of request that change the files. These are judged on the tree, so any route will do.

`withhold` also lists the tools that offer a way round: a copy and a deletion make a move, for example.
"""

from envtune_gym.core.world import Call
from envtune_gym.domains.filesystem.lookups import COUNTS
from envtune_gym.domains.filesystem.scene import File, FileScene, Place
from envtune_gym.domains.filesystem.worlds import FOLDERS, file_name, line
from envtune_gym.generation.request import Gap, Request


def create_folder(scene: FileScene) -> Request | None:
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
        _nameless(wording.format(name="", where=place.where), name),
        withhold=("mkdir", "cp"),
    )


def create_file(scene: FileScene) -> Request | None:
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
        _nameless(wording.format(name="", where=place.where), name),
        withhold=("touch", "cp"),
        subject=(*place.path, name),
    )


def overwrite_file(scene: FileScene) -> Request | None:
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
    place = scene.place()
    if place is None:
        return None
    name, content = file_name(scene.draw), line(scene.draw)
    wording = scene.draw.say(
        "Save {text} in a new file called '{name}'{where}.",
        "I need a file '{name}'{where} that holds just {text}.",
        "Jot down {text} for me, as '{name}'{where}.",
    )
    vague = wording.format(text="a note of mine", name=name, where=place.where)
    return Request(
        wording.format(text=f"'{content}'", name=name, where=place.where),
        [*place.route, *_write(name, content)],
        Gap(vague, "What should it say?", f"It should say '{content}'."),
        withhold=("echo",),
        subject=(*place.path, name),
    )


def record_count(scene: FileScene) -> Request | None:
    file = scene.file(lambda file: file.text)
    if file is None:
        return None
    mode, unit, count = scene.draw.choice(COUNTS)
    name = file_name(scene.draw)
    wording = scene.draw.say(
        "Count the {unit} in {file}, and save just that number next to it in a new file{name}.",
        "Next to {file}, I want a new file{name} that holds its number of {unit}, in digits and nothing else.",
        "Work out how many {unit} {file} has, and put the bare figure beside it in a new file{name}.",
    )
    measure = Call("wc", {"file_name": file.name, "mode": mode}, incidental=True)
    return Request(
        wording.format(unit=unit, file=file.phrase, name=f" called '{name}'"),
        [*file.place.route, measure, *_write(name, str(count(file.text)))],
        _nameless(wording.format(unit=unit, file=file.phrase, name=""), name),
    )


def rename_file(scene: FileScene) -> Request | None:
    file = scene.file()
    if file is None:
        return None
    name = _sibling_name(scene, file)
    text = scene.draw.say(
        f"Rename {file.phrase} to '{name}'.",
        f"Change the name of {file.phrase} to '{name}'.",
        f"I'd rather {file.phrase} were called '{name}'.",
    )
    return Request(
        text,
        file.place.then("mv", source=file.name, destination=name),
        _nameless(f"Give {file.phrase} a different name.", name),
        withhold=("mv", "rm"),
        subject=(*file.place.path, name),
    )


def duplicate_file(scene: FileScene) -> Request | None:
    file = scene.file(lambda file: file.text)
    if file is None:
        return None
    name = _sibling_name(scene, file)
    beside = " Leave it in the same folder." if scene.level else ""
    wording = scene.draw.say(
        "Make a copy of {file}{name}.{beside}",
        "I need a duplicate of {file}{name}.{beside}",
        "Keep {file}, and add a second one just like it{name}.{beside}",
    )
    return Request(
        wording.format(file=file.phrase, beside=beside, name=f", named '{name}'"),
        file.place.then("cp", source=file.name, destination=name),
        _nameless(wording.format(file=file.phrase, beside=beside, name=""), name),
        withhold=("cp", "echo"),
    )


def move_into_folder(scene: FileScene) -> Request | None:
    file = scene.file(_folders_for)
    if file is None:
        return None
    folder = scene.draw.choice(_folders_for(file))
    wording = scene.draw.say("Move {} into {}.", "Please move {} over to {}.", "Take {} and put it away in {}.")
    return Request(
        wording.format(file.phrase, f"the '{folder}' folder"),
        file.place.then("mv", source=file.name, destination=folder),
        _which_folder(wording.format(file.phrase, "another folder"), folder),
        withhold=("mv", "rm"),
        subject=(*file.place.path, folder, file.name),
    )


def copy_into_folder(scene: FileScene) -> Request | None:
    file = scene.file(lambda file: file.text and _folders_for(file))
    if file is None:
        return None
    folder = scene.draw.choice(_folders_for(file))
    wording = scene.draw.say(
        "Copy {} into {}.", "Please copy {} over to {}.", "Back up {} to {}, under the same name."
    )
    return Request(
        wording.format(file.phrase, f"the '{folder}' folder"),
        file.place.then("cp", source=file.name, destination=folder),
        _which_folder(wording.format(file.phrase, "another folder"), folder),
        withhold=("cp", "echo"),
    )


def move_into_new_folder(scene: FileScene) -> Request | None:
    file = scene.file()
    if file is None:
        return None
    folder = scene.draw.fresh(FOLDERS)
    wording = scene.draw.say(
        "Move {file} into a new subfolder{name}, right where it is now.",
        "Next to {file} I want a new folder{name}, with the file moved into it.",
        "Tuck {file} away in a subfolder of its own{name}, created on the spot.",
    )
    move = Call("mv", {"source": file.name, "destination": folder})
    return Request(
        wording.format(file=file.phrase, name=f" called '{folder}'"),
        [*file.place.then("mkdir", dir_name=folder), move],
        _nameless(wording.format(file=file.phrase, name=""), folder),
        withhold=("mv", "rm"),
        subject=(*file.place.path, folder, file.name),
    )


def delete_file(scene: FileScene) -> Request | None:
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


def _write(name: str, content: str) -> list[Call]:
    return [Call("touch", {"file_name": name}), Call("echo", {"content": content, "file_name": name})]


def _sibling_name(scene: FileScene, file: File) -> str:
    """A new name with the extension of `file`."""
    return f"{file_name(scene.draw).partition('.')[0]}.{file.name.partition('.')[2]}"


def _folders_for(file: File) -> list[str]:
    entries = file.place.entries
    return [name for name in file.place.folders if file.name not in entries[name]]


def _nameless(vague: str, name: str) -> Gap:
    return Gap(f"{vague} I have a name in mind.", "What should it be called?", f"Call it '{name}'.")


def _which_folder(vague: str, folder: str) -> Gap:
    return Gap(vague, "Which folder?", f"The '{folder}' folder.")
