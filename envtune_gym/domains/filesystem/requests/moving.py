"""Requests that rename, move or copy files.

`withhold` also lists the tools that offer a workaround: a copy and a deletion make a move, for example.
"""

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.filesystem import tree
from envtune_gym.domains.filesystem.initial_state import FOLDERS, record_in
from envtune_gym.domains.filesystem.requests import gaps
from envtune_gym.domains.filesystem.requests.answers import moved
from envtune_gym.domains.filesystem.scene import READERS, File, FileScene
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import listing

_MOVERS, _COPIERS = ("mv", "rm"), ("cp", "echo")


def rename_file(scene: FileScene) -> Request:
    """Rename a file."""
    file = scene.pick_file()
    old, name = file.name, scene.name_like(file)
    to = gaps.NAME.detail(f" to '{name}'", "", name)
    text = scene.say(
        f"rename {file}{to}",
        f"change the name of {file}{to}",
        f"I can never find {file} under its current name. Rename it{to}.",
        f"I gave {file} a silly name. Could you change it{to}?",
    )
    calls, path = file.place.go_and_call("mv", source=old, destination=name), (*file.place.path, name)
    answers = (f"I renamed '{old}' to '{name}'.", f"'{old}' is now called '{name}'.")
    return scene.ask(text, calls, answers, _which_of_its_type(file), to, withhold=_MOVERS, subject=path)


def duplicate_file(scene: FileScene) -> Request:
    """Copy a file to a new name."""
    file = scene.pick_file(lambda file: file.text)
    old, name = file.name, scene.name_like(file)
    called, beside = scene.called(name), " Keep it in the same folder." if scene.level else ""
    text = scene.say(
        f"Make a copy of {file},{called}.{beside}",
        f"I need a duplicate of {file},{called}.{beside}",
        f"Before I mess up {file}, can you save a copy{called}?{beside}",
        f"I want to experiment on {file}, so please copy it to a new file{called}.{beside}",
    )
    calls = file.place.go_and_call("cp", source=old, destination=name)
    answers = (f"I copied '{old}' to '{name}'.", f"'{old}' now has a copy called '{name}'.")
    # The new name is never left out, since an agent could reasonably name a copy itself.
    return scene.ask(text, calls, answers, _which_of_its_type(file), withhold=_COPIERS)


def move_into_folder(scene: FileScene) -> Request:
    """Move a file into a folder."""
    file, name, folder = _with_subfolder(scene, scene.pick_file(lambda file: file.destinations))
    text = scene.say(
        f"move {file} into {folder}",
        f"I misfiled {file}. Move it to {folder}, please.",
        f"put {file} away in {folder}",
        f"I'm tidying up, and {file} belongs in {folder}. Could you move it?",
    )
    return _move(scene, text, file, name, folder)


def copy_into_folder(scene: FileScene) -> Request:
    """Copy a file into a folder."""
    file, name, folder = _with_subfolder(scene, scene.pick_file(lambda file: file.text and file.destinations))
    text = scene.say(
        f"copy {file} into {folder}",
        f"back up {file} to {folder}, under the same name",
        f"I'd hate to lose {file}. Can you put a copy in {folder}?",
        f"I want a spare of {file}, so copy it over to {folder}.",
    )
    calls = file.place.go_and_call("cp", source=file.name, destination=name)
    answers = (f"I copied '{file.name}' into '{name}'.", f"There is now a copy of '{file.name}' in '{name}'.")
    return scene.ask(text, calls, answers, folder, file.which, withhold=_COPIERS)


def move_into_new_folder(scene: FileScene) -> Request:
    """Move a file into a folder that has to be created first."""
    file, name = scene.pick_file(), scene.draw.fresh(FOLDERS)
    called = scene.called(name)
    text = scene.say(
        f"make a folder{called} next to {file}, and move the file into it",
        f"Next to {file} I want a new folder{called}. Then move the file in there.",
        f"I'd like {file} to have a subfolder of its own{called}, right where it is. Make one and move it in.",
        f"add a folder{called} alongside {file}, then move the file there",
    )
    make, move = prerequisite("mkdir", dir_name=name), call("mv", source=file.name, destination=name)
    calls, path = [*file.place.route, make, move], (*file.place.path, name, file.name)
    answer = f"I created the folder. {moved(scene.draw, file.name, name)}"
    details = (file.which, called) if scene.level < 2 or scene.draw.chance(0.5) else ()  # or they dominate
    return scene.ask(text, calls, answer, *details, withhold=("mkdir", "cp"), subject=path)


def rename_by_content(scene: FileScene) -> Request:
    """Rename the one file in a folder that mentions something."""
    require(scene.level > 1)
    file = scene.pick_file(lambda file: "\n" in file.text, by_name=True)
    place, wanted, name = file.place, record_in(scene.draw, file.text), scene.name_like(file)
    require(sum(isinstance(node, str) and wanted in node for _, node in tree.walk(place.entries)) == 1)
    where, to = place.where, gaps.NAME.detail(f" to '{name}'", "", name)
    text = scene.say(
        f"One file{where} mentions '{wanted}'. Rename it{to}.",
        f"find the file{where} that has a line about '{wanted}', and change its name{to}",
        f"I noted '{wanted}' in some file{where}, and I forget which. Please rename that one{to}.",
        f"There's a file{where} with '{wanted}' in it. Could you change its name{to}?",
    )
    search = [prerequisite("ls"), prerequisite("grep", file_name=file.name, pattern=wanted)]
    calls = [*place.route, *search, call("mv", source=file.name, destination=name)]
    answer = f"'{file.name}' mentions '{wanted}', so I renamed it to '{name}'."
    return scene.ask(text, calls, answer, to, withhold=(*READERS, *_MOVERS), subject=(*place.path, name))


def move_by_extension(scene: FileScene) -> Request:
    """Move all of a folder's files of one type."""
    require(scene.level)
    file = scene.pick_file(lambda file: file.destinations, by_name=True)
    place, folder = file.place, scene.pick(file.destinations)
    names = [name for name in place.files if name.endswith(file.extension)]
    require(len(names) <= 3 and all(folder in place.file(name).destinations for name in names))
    files, target = f"'{file.extension}' file directly{place.where}", f"the '{folder}' folder"
    text = scene.say(
        f"move every {files} into {target}",
        f"I'm sorting things by type, so each {files} should move to {target}.",
        f"If you see any {files}, move it over to {target}.",
        f"put each {files} into {target}",
    )
    moves = [call("mv", source=name, destination=folder) for name in names]
    each = listing([f"'{name}'" for name in names])
    answers = (f"I moved {each} into '{folder}'.", f"I've moved {each} to {target}.")
    return scene.ask(text, [*place.route, prerequisite("ls"), *moves], answers, withhold=_MOVERS)


def move_into_that_folder(scene: FileScene) -> Request:
    """Move a file into the folder that was just created."""
    name = scene.just_called("mkdir").call.arguments["dir_name"]
    file = scene.with_loose_phrase(scene.here.file(scene.pick(scene.here.files)))
    text = scene.say(
        f"Now move {file} into the new folder.",
        f"The folder you just made is for {file}. Move it in.",
        f"Great. Can you move {file} into the folder you just created?",
        f"And {file} goes into that new folder, so move it there.",
    )
    return _move(scene, text, file, name)


def _move(scene: FileScene, text: str, file: File, name: str, folder: Detail | None = None) -> Request:
    calls = file.place.go_and_call("mv", source=file.name, destination=name)
    path, answer = (*file.place.path, name, file.name), moved(scene.draw, file.name, name)
    return scene.ask(text, calls, answer, folder, file.which, withhold=_MOVERS, subject=path)


def _with_subfolder(scene: FileScene, file: File) -> tuple[File, str, Detail]:
    """The file, a folder beside it, and the words for that. For an only one, "the subfolder" is enough."""
    place, name = file.place, scene.pick(file.destinations)
    if len(place.folders) == 1 and scene.level > 1:
        return file._replace(place=scene.with_listing(place)), name, gaps.FOLDER.detail("the subfolder", None)
    is_open = len(file.destinations) > 1 and not any(map(scene.was_mentioned, place.folders))
    vague = "the subfolder" if is_open and scene.draw.chance(0.5) else None
    return file, name, gaps.FOLDER.detail(f"the '{name}' subfolder", vague, None, *place.folders)


def _which_of_its_type(file: File) -> Detail | None:
    """The file may be left vague only by a phrase with its extension. Else the new name would give it away."""
    return file.which if file.extension in file.vague else None
