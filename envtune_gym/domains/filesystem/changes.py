"""Kinds of request that change the files. These are judged on the tree, so any route will do.

`withhold` also lists the tools that offer a way round: a copy and a deletion make a move, for example.
"""

from collections.abc import Callable
from functools import partial

from envtune_gym.authoring import Draw, Gap, Request, call, prerequisite
from envtune_gym.domains.filesystem.gaps import called, nameless, textless, which_file, which_folder
from envtune_gym.domains.filesystem.scene import UNITS, WRITERS, File, FileScene, Place, view, write_new
from envtune_gym.domains.filesystem.worlds import FOLDERS, file_name, line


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
        "Please add a folder{name}{where}.",
        "Could you create a directory{name}{where}?",
    )
    answer = scene.draw.choice(("I created the folder '{}'{}.", "There is now a folder '{}'{}."))
    return Request(
        wording.format(name=called(scene.draw, name), where=place.where),
        place.then("mkdir", dir_name=name),
        nameless(scene.draw, wording.format(name="", where=place.where), name),
        withhold=("mkdir", "cp"),
        answer=answer.format(name, place.where),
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
        "Please add an empty file{name}{where}.",
        "Could you create a blank file{name}{where}?",
    )
    answer = scene.draw.choice(("I created the empty file '{}'{}.", "There is now an empty file '{}'{}."))
    return Request(
        wording.format(name=called(scene.draw, name), where=place.where),
        place.then("touch", file_name=name),
        nameless(scene.draw, wording.format(name="", where=place.where), name),
        withhold=("touch", "cp"),
        subject=(*place.path, name),
        answer=answer.format(name, place.where),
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
        "Please put {text} in {file}, replacing what is there.",
        "Could you swap everything in {file} for {text}?",
    )
    words = partial(wording.format, file=file.phrase, text=f"the new text '{content}'")
    return Request(
        words(),
        file.place.then("echo", content=content, file_name=file.name),
        which_file(scene.draw, file, words) or textless(scene.draw, words(text="the new text"), content),
        withhold=("echo",),
        subject=file.path,
        answer=written(scene.draw, file.name, content),
    )


def write_new_file(scene: FileScene) -> Request | None:
    """Write to a file that has to be created first."""
    place = scene.place()
    if place is None:
        return None
    content = line(scene.draw)
    wording = scene.draw.say(
        "Save '{text}' in a new file{name}{where}.",
        "I need a new file{name}{where} that holds just '{text}'.",
        "Put the words '{text}' in a fresh file{name}{where}.",
        "Jot down '{text}' for me, in a file of its own{name}{where}.",
        "Please write '{text}' to a new file{name}{where}.",
        "Could you create a file{name}{where} with just the text '{text}'?",
    )
    return save_new(scene, place, partial(wording.format, text=content), content)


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
    words = partial(wording.format, unit=unit, file=file.phrase, name=called(scene.draw, name))
    count = str(view(file.text, "wc", mode=mode)["count"])
    return Request(
        words(),
        [*file.place.route, prerequisite("wc", file_name=file.name, mode=mode), *write_new(name, count)],
        which_file(scene.draw, file, words) or nameless(scene.draw, words(name=""), name),
        withhold=WRITERS,
        answer=f"The number of {unit} in '{file.name}' is {count}. {written(scene.draw, name, count)}",
    )


def rename_file(scene: FileScene) -> Request | None:
    """Rename a file."""
    file = scene.file()
    if file is None:
        return None
    name = scene.name_like(file)
    wording = scene.draw.say(
        "Rename {file}{name}.",
        "Change the name of {file}{name}.",
        "I'd like {file} renamed{name}.",
        "I want the name of {file} changed{name}.",
        "Please rename {file}{name}.",
        "Could you change the name of {file}{name}?",
    )
    words = partial(wording.format, file=file.phrase, name=f" to '{name}'")
    return Request(
        words(),
        file.place.then("mv", source=file.name, destination=name),
        _which_of_its_type(scene.draw, file, words) or nameless(scene.draw, words(name=""), name),
        withhold=("mv", "rm"),
        subject=(*file.place.path, name),
        answer=scene.draw.choice(("I renamed '{}' to '{}'.", "'{}' is now called '{}'.")).format(
            file.name, name
        ),
    )


def duplicate_file(scene: FileScene) -> Request | None:
    """Copy a file to a new name."""
    file = scene.file(lambda file: file.text)
    if file is None:
        return None
    name = scene.name_like(file)
    wording = scene.draw.say(
        "Make a copy of {file},{name}.{beside}",
        "I need a duplicate of {file},{name}.{beside}",
        "Keep {file}, and add a second one just like it,{name}.{beside}",
        "Duplicate {file} as a new file{name}.{beside}",
        "Please copy {file} to a new file{name}.{beside}",
        "Could you create a copy of {file},{name}?{beside}",
    )
    beside = " Leave it in the same folder." if scene.level else ""
    words = partial(wording.format, beside=beside, name=called(scene.draw, name))
    # The new name is no gap, since an agent could fairly name a copy itself.
    return Request(
        words(file=file.phrase),
        file.place.then("cp", source=file.name, destination=name),
        _which_of_its_type(scene.draw, file, words),
        withhold=("cp", "echo"),
        answer=scene.draw.choice(("I copied '{}' to '{}'.", "'{}' now has a copy called '{}'.")).format(
            file.name, name
        ),
    )


def move_into_folder(scene: FileScene) -> Request | None:
    """Move a file into a folder."""
    file = scene.file(lambda file: file.destinations)
    if file is None:
        return None
    folder = scene.draw.choice(file.destinations)
    wording = scene.draw.say(
        "Move {file} into {folder}.",
        "Please move {file} over to {folder}.",
        "Take {file} and put it away in {folder}.",
        "I want {file} moved to {folder}.",
        "Could you move {file} to {folder}?",
        "I'd like you to move {file} into {folder}.",
    )
    text, place, gap = _into(scene, wording, file, folder)
    return Request(
        text,
        place.then("mv", source=file.name, destination=folder),
        gap,
        withhold=("mv", "rm"),
        subject=(*place.path, folder, file.name),
        answer=moved(scene.draw, file.name, folder),
    )


def copy_into_folder(scene: FileScene) -> Request | None:
    """Copy a file into a folder."""
    file = scene.file(lambda file: file.text and file.destinations)
    if file is None:
        return None
    folder = scene.draw.choice(file.destinations)
    wording = scene.draw.say(
        "Copy {file} into {folder}.",
        "Please copy {file} over to {folder}.",
        "Back up {file} to {folder}, under the same name.",
        "I want {file} copied to {folder}.",
        "Could you copy {file} to {folder}?",
        "I'd like you to copy {file} into {folder}.",
    )
    text, place, gap = _into(scene, wording, file, folder)
    answer = scene.draw.choice(("I copied '{}' into '{}'.", "There is now a copy of '{}' in '{}'."))
    calls = place.then("cp", source=file.name, destination=folder)
    return Request(text, calls, gap, withhold=("cp", "echo"), answer=answer.format(file.name, folder))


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
        "Make a folder{name} beside {file}, and move the file there.",
        "Please move {file} into a new folder{name}, made next to it.",
        "Could you add a folder{name} alongside {file}, and move the file into it?",
    )
    words = partial(wording.format, file=file.phrase, name=called(scene.draw, folder))
    return Request(
        words(),
        [
            *file.place.route,
            prerequisite("mkdir", dir_name=folder),
            call("mv", source=file.name, destination=folder),
        ],
        which_file(scene.draw, file, words) or nameless(scene.draw, words(name=""), folder),
        withhold=("mkdir", "cp"),
        subject=(*file.place.path, folder, file.name),
        answer=f"I created the folder. {moved(scene.draw, file.name, folder)}",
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
        "I want {file} deleted.",
        "Could you remove {file}?",
        "Please erase {file} for good.",
    )
    return Request(
        wording.format(file=file.phrase),
        file.place.then("rm", file_name=file.name),
        which_file(scene.draw, file, wording.format),
        withhold=("rm",),
        answer=deleted(scene.draw, file.name),
    )


def delete_empty_folder(scene: FileScene) -> Request | None:
    """Delete an empty folder."""

    def empty(place: Place) -> list[str]:
        return [name for name in place.folders if not place.entries[name] and scene.untouched(place, name)]

    place = scene.place(empty)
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
    calls, answer = place.then("rmdir", dir_name=name), deleted(scene.draw, name)
    return Request(wording.format(name, place.where), calls, withhold=("rmdir", "rm"), answer=answer)


def save_new(scene: FileScene, place: Place, words: Callable[..., str], content: str) -> Request:
    """The request for a new file with this text, as `words(name=..., where=...)` gives it."""
    name = file_name(scene.draw)
    # So many kinds make a file that its name would else be most of what is ever missing.
    may_lack = scene.level < 2 or scene.draw.chance(0.4)
    return Request(
        words(name=called(scene.draw, name), where=place.where),
        [*place.route, *write_new(name, content)],
        nameless(scene.draw, words(name="", where=place.where), name) if may_lack else None,
        withhold=WRITERS,
        subject=(*place.path, name),
        answer=written(scene.draw, name, content),
    )


def written(draw: Draw, name: str, text: str) -> str:
    return draw.choice(("I wrote '{1}' to '{0}'.", "'{0}' now holds '{1}'.", "I saved that in '{0}'.")).format(
        name, text
    )


def moved(draw: Draw, name: str, folder: str) -> str:
    return draw.choice(("I moved '{}' into '{}'.", "'{}' is now in the '{}' folder.")).format(name, folder)


def deleted(draw: Draw, name: str) -> str:
    return draw.choice(("I deleted '{}'.", "'{}' has been removed.", "I've removed '{}'.")).format(name)


def _into(scene: FileScene, wording: str, file: File, folder: str) -> tuple[str, Place, Gap | None]:
    """The text, the way there and the gap. "The subfolder" is enough if there is just one."""
    place, words = file.place, partial(wording.format, file=file.phrase, folder=f"the '{folder}' subfolder")
    if len(place.folders) == 1 and scene.level > 1:
        place, words = scene.listed(place), partial(words, folder="the subfolder")
    if len(file.destinations) > 1 and not any(map(scene.came_up, place.folders)) and scene.draw.chance(0.5):
        return words(), place, which_folder(scene.draw, words(folder="the subfolder"), folder, place.folders)
    return words(), place, which_file(scene.draw, file, words)


def _which_of_its_type(draw: Draw, file: File, words: Callable[..., str]) -> Gap | None:
    """The new name has the file's ending, so the other files that the phrase fits must have it too."""
    return which_file(draw, file, words) if file.ending in file.vague else None
