"""Requests that rename, move or copy files.

`withhold` also lists the tools that offer a workaround: a copy and a deletion make a move, for example.
"""

from collections.abc import Callable
from functools import partial

from envtune_gym.authoring import Draw, Gap, Request, call, prerequisite
from envtune_gym.domains.filesystem import tree
from envtune_gym.domains.filesystem.initial_state import FOLDERS, record_in
from envtune_gym.domains.filesystem.requests import gaps
from envtune_gym.domains.filesystem.requests.answers import moved
from envtune_gym.domains.filesystem.scene import READERS, File, FileScene, Place
from envtune_gym.generation.wording import listing


def rename_file(scene: FileScene) -> Request | None:
    """Rename a file."""
    file = scene.pick_file()
    if file is None:
        return None
    old, name = file.name, scene.name_like(file)
    wording = scene.draw.say(
        "Rename {file}{name}.",
        "Change the name of {file}{name}.",
        "I'd like {file} renamed{name}.",
        "I want the name of {file} changed{name}.",
        "Please rename {file}{name}.",
        "Could you change the name of {file}{name}?",
    )
    render = partial(wording.format, file=file.phrase, name=f" to '{name}'")
    return Request(
        render(),
        file.place.go_and_call("mv", source=old, destination=name),
        gap=_which_file_of_type(scene.draw, file, render) or gaps.NAME.gap(scene.draw, render(name=""), name),
        withhold=("mv", "rm"),
        subject=(*file.place.path, name),
        answer=scene.draw.choice((f"I renamed '{old}' to '{name}'.", f"'{old}' is now called '{name}'.")),
    )


def duplicate_file(scene: FileScene) -> Request | None:
    """Copy a file to a new name."""
    file = scene.pick_file(lambda file: file.text)
    if file is None:
        return None
    old, name = file.name, scene.name_like(file)
    wording = scene.draw.say(
        "Make a copy of {file},{name}.{beside}",
        "I need a duplicate of {file},{name}.{beside}",
        "Keep {file}, and add a second one just like it,{name}.{beside}",
        "Duplicate {file} as a new file{name}.{beside}",
        "Please copy {file} to a new file{name}.{beside}",
        "Could you create a copy of {file},{name}?{beside}",
    )
    beside = " Leave it in the same folder." if scene.level else ""
    render = partial(wording.format, beside=beside, name=scene.called(name))
    # The new name is never left out, since an agent could reasonably name a copy itself.
    return Request(
        render(file=file.phrase),
        file.place.go_and_call("cp", source=old, destination=name),
        gap=_which_file_of_type(scene.draw, file, render),
        withhold=("cp", "echo"),
        answer=scene.draw.choice(
            (f"I copied '{old}' to '{name}'.", f"'{old}' now has a copy called '{name}'.")
        ),
    )


def move_into_folder(scene: FileScene) -> Request | None:
    """Move a file into a folder."""
    file = scene.pick_file(lambda file: file.destinations)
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
    text, place, gap = _into_subfolder(scene, wording, file, folder)
    return _move(scene, text, file._replace(place=place), folder, gap)


def copy_into_folder(scene: FileScene) -> Request | None:
    """Copy a file into a folder."""
    file = scene.pick_file(lambda file: file.text and file.destinations)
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
    text, place, gap = _into_subfolder(scene, wording, file, folder)
    answer = scene.draw.choice(("I copied '{}' into '{}'.", "There is now a copy of '{}' in '{}'."))
    calls = place.go_and_call("cp", source=file.name, destination=folder)
    return Request(text, calls, gap=gap, withhold=("cp", "echo"), answer=answer.format(file.name, folder))


def move_into_new_folder(scene: FileScene) -> Request | None:
    """Move a file into a folder that has to be created first."""
    file = scene.pick_file()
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
    render = partial(wording.format, file=file.phrase, name=scene.called(folder))
    return Request(
        render(),
        [
            *file.place.route,
            prerequisite("mkdir", dir_name=folder),
            call("mv", source=file.name, destination=folder),
        ],
        gap=gaps.which_file(scene.draw, file, render) or gaps.NAME.gap(scene.draw, render(name=""), folder),
        withhold=("mkdir", "cp"),
        subject=(*file.place.path, folder, file.name),
        answer=f"I created the folder. {moved(scene.draw, file.name, folder)}",
    )


def rename_by_content(scene: FileScene) -> Request | None:
    """Rename the one file in a folder that mentions something."""
    file = scene.pick_file(lambda file: "\n" in file.text, by_name=True) if scene.level > 1 else None
    if file is None:
        return None
    place, wanted = file.place, record_in(scene.draw, file.text)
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
        gap=gaps.NAME.gap(scene.draw, wording.format(where=place.where, wanted=wanted, name=""), name),
        withhold=(*READERS, "mv", "rm"),
        subject=(*place.path, name),
        answer=f"'{file.name}' mentions '{wanted}', so I renamed it to '{name}'.",
    )


def move_by_extension(scene: FileScene) -> Request | None:
    """Move all of a folder's files of one type."""
    file = scene.pick_file(lambda file: file.destinations, by_name=True) if scene.level else None
    if file is None:
        return None
    place, extension = file.place, file.extension
    names = [name for name in place.files if name.endswith(extension)]
    folder = scene.draw.choice(file.destinations)
    if len(names) > 3 or any(folder not in place.file(name).destinations for name in names):
        return None
    files, target = f"'{extension}' file directly{place.where}", f"the '{folder}' folder"
    text = scene.draw.say(
        f"Move every {files} into {target}.",
        f"Each {files} belongs in {target}. Please move it there.",
        f"If you see any {files}, move it over to {target}.",
        f"Sweep every {files} away into {target}.",
        f"Please move each {files} to {target}.",
        f"Could you put every {files} into {target}?",
    )
    moves = [call("mv", source=name, destination=folder) for name in names]
    each = listing([f"'{name}'" for name in names])
    answer = scene.draw.choice((f"I moved {each} into '{folder}'.", f"I've moved {each} to {target}."))
    return Request(text, [*place.route, prerequisite("ls"), *moves], withhold=("mv", "rm"), answer=answer)


def move_into_that_folder(scene: FileScene) -> Request | None:
    """Move a file into the folder that was just created."""
    last = scene.just_called("mkdir")
    if last is None or not scene.here.files:
        return None
    file = scene.with_loose_phrase(scene.here.file(scene.draw.choice(scene.here.files)))
    folder = last.call.arguments["dir_name"]
    wording = scene.draw.say(
        "Now move {file} into the new folder.",
        "The folder you just made is for {file}. Move it in.",
        "Take {file} and move it to the folder you just created.",
        "Relocate {file} to that brand-new folder.",
        "Please move {file} to that new folder.",
        "Could you move {file} into the folder that you made just now?",
    )
    gap = gaps.which_file(scene.draw, file, wording.format)
    return _move(scene, wording.format(file=file.phrase), file, folder, gap)


def _move(scene: FileScene, text: str, file: File, folder: str, gap: Gap | None) -> Request:
    calls = file.place.go_and_call("mv", source=file.name, destination=folder)
    path, answer = (*file.place.path, folder, file.name), moved(scene.draw, file.name, folder)
    return Request(text, calls, gap=gap, withhold=("mv", "rm"), subject=path, answer=answer)


def _into_subfolder(scene: FileScene, wording: str, file: File, folder: str) -> tuple[str, Place, Gap | None]:
    """The text, folder and gap of a move or copy. If there is one subfolder, "the subfolder" is enough."""
    place, render = file.place, partial(wording.format, file=file.phrase, folder=f"the '{folder}' subfolder")
    if len(place.folders) == 1 and scene.level > 1:
        place, render = scene.with_listing(place), partial(render, folder="the subfolder")
    if (
        len(file.destinations) > 1
        and not any(map(scene.was_mentioned, place.folders))
        and scene.draw.chance(0.5)
    ):
        vague = render(folder="the subfolder")
        return render(), place, gaps.FOLDER.gap(scene.draw, vague, f"the '{folder}' folder", place.folders)
    return render(), place, gaps.which_file(scene.draw, file, render)


def _which_file_of_type(draw: Draw, file: File, render: Callable[..., str]) -> Gap | None:
    """As `which_file`, if the vague phrase has the extension. Else the new name would give the file away."""
    return gaps.which_file(draw, file, render) if file.extension in file.vague else None
