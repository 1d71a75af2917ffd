"""Requests that move between folders, or list, measure or search them."""

from envtune_gym.authoring import Fact, Postcondition, Request, call
from envtune_gym.domains.filesystem import tree
from envtune_gym.domains.filesystem.initial_state import OLD_PREFIX
from envtune_gym.domains.filesystem.requests.answers import folder_answer, other_files
from envtune_gym.domains.filesystem.scene import FileScene, Place
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import listing


def where_am_i(scene: FileScene) -> Request:
    """Show the working directory."""
    require(scene.opening)  # later in a conversation, the answer would depend on the agent's route
    text = scene.say(
        "Which directory am I in?",
        "I've lost my bearings. What's the full path of where we are?",
        "tell me my current directory",
        "What's the path of the folder I'm in?",
    )
    path = f"/{scene.state.root_name}"
    answers = (f"You are in {path}.", f"The current directory is {path}.", f"Your working directory is {path}.")
    return scene.ask(text, [call("pwd")], answers, facts=[Fact(path)], withhold=())


def enter_folder(scene: FileScene) -> Request:
    """Go into a folder, and end the turn there."""
    place, name = scene.pick_entry(
        lambda place: [name for name in place.folders if (*place.path, name) not in scene.visited]
    )
    # It has no gap, since a guess at the folder could not be told from looking around.
    path, folder = (*place.path, name), f"the '{name}' folder"
    text = scene.say(
        f"go into {folder}",
        f"take me to {folder}",
        f"I'll be working in {folder} next, so switch to it.",
        f"hop over to {folder}",
    )
    calls = [*scene.place_at(path).route[:-1], call("cd", folder=name)]
    answers = (f"You are now in '{name}'.", f"The current directory is now '{name}'.")
    arrived = Postcondition("filesystem", "cwd", list(path))
    return scene.ask(text, calls, answers, postconditions=(arrived,), withhold=())


def list_folder(scene: FileScene) -> Request:
    """List a folder, with or without its hidden files."""
    place = scene.pick_place(lambda place: place.files or place.folders)
    where, hidden = place.where or " here", False
    if any(name.startswith(".") for name in place.entries):
        hidden = scene.draw.chance(0.7)
        where += ", including hidden files" if hidden else ", leaving out hidden files"
    text = scene.say(
        f"list what's{where}",
        f"Which files and folders are{where}?",
        f"What have I got{where}?",
        f"I can't remember what's{where}. Can you list it all?",
        f"show me what there is{where}",
        f"Remind me, what's{where}?",
    )
    return _listing_request(scene, text, place, hidden)


def disk_usage(scene: FileScene) -> Request:
    """Show a folder's disk usage."""
    folders = [scene.state.root, *(node for _, node in tree.walk(scene.state.root) if isinstance(node, dict))]
    sizes = list(map(tree.size, folders))

    def has_unique_size(place: Place) -> bool:
        """No other folder's size looks the same, even in kilobytes."""
        size = tree.size(place.entries)
        return size > 0 and sum(abs(size - other) <= 11 for other in sizes) == 1

    place, readable = scene.pick_place(has_unique_size), scene.draw.chance(0.5)
    where, size = place.where or " here", tree.size(place.entries)
    unit = "in human-readable units" if readable else "in bytes"
    text = scene.say(
        f"How much space am I using{where}, {unit}?",
        f"give me the total size of everything{where}, {unit}",
        f"I keep getting low-storage warnings. What's the disk usage{where}, {unit}?",
        f"How big is everything{where} put together, {unit}?",
    )
    sources = (call("du"),) if size >= 1024 else (call("du"), call("du", human_readable=True))
    fact, said = Fact(size, about=("byte", "b"), sources=sources, exact=True), f"{size} bytes"
    if readable and size >= 1024:
        kilobytes, others = round(size / 1024, 2), (round(size / 1024, 1), round(size / 1000, 2))
        fact, said = Fact(kilobytes, ("kb", "kilobyte", "kib"), others, sources=sources), f"{kilobytes:.2f} KB"
    calls = place.go_and_call("du", human_readable=True) if readable else place.go_and_call("du")
    answers = (f"It all takes up {said}.", f"The disk usage there is {said}.")
    return scene.ask(text, calls, answers, facts=[fact], withhold=scene.readers_to_withhold("du", "wc"))


def search_names(scene: FileScene) -> Request:
    """Find everything that has a word in its name."""
    # It has no gap, since a guess at the word could not be told from looking around.
    word = scene.pick(list(scene.all_files()))[-1].removeprefix(OLD_PREFIX).partition(".")[0]
    text = scene.say(
        f"find everything with '{word}' in its name, in any folder, and give me the paths",
        f"Where's everything that has '{word}' in the name? Look in all my folders; I need the paths.",
        f"I've lost track of anything with '{word}' in the name. Hunt through every folder for the paths.",
        f"search all my folders for names containing '{word}', and show me their paths",
    )
    found = [path for path, _ in tree.walk(scene.state.root) if word in path[-1]]
    # A path may start from anywhere, so only its last two names are required.
    names = tuple(dict.fromkeys(name for path in found for name in path[-2:]))
    calls = [call("find", path="/", name=word) if scene.level else call("find", name=word)]
    paths = listing(["/".join(("", *path)) for path in found])
    answers = (f"I found {paths}.", f"The search turned up {paths}.")
    return scene.ask(text, calls, answers, facts=[Fact(names, rivals=other_files(scene, names))], withhold=())


def list_that_folder(scene: FileScene) -> Request:
    """List the folder that was just entered."""
    require(scene.just_called("cd") and scene.here.entries)
    hidden = any(name.startswith(".") for name in scene.here.entries)
    too = ", hidden files included" if hidden else ""
    text = scene.say(
        f"What's in there{too}?",
        f"list what that folder holds{too}",
        f"And what have I got in that folder{too}?",
        f"tell me what's in that folder{too}",
    )
    return _listing_request(scene, text, scene.here, hidden)


def _listing_request(scene: FileScene, text: str, place: Place, hidden: bool) -> Request:
    facts, answer = folder_answer(scene, place, hidden)
    calls = place.go_and_call("ls", a=True) if hidden else place.go_and_call("ls")
    return Request(text, calls, facts=facts, answer=answer)
