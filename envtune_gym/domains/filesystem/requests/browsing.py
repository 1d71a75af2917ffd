"""Requests that move between folders, or list, measure or search them."""

from envtune_gym.authoring import Fact, Postcondition, Request, call
from envtune_gym.domains.filesystem import tree
from envtune_gym.domains.filesystem.initial_state import OLD_PREFIX
from envtune_gym.domains.filesystem.requests.answers import folder_answer, other_files
from envtune_gym.domains.filesystem.scene import FileScene, Place
from envtune_gym.generation.wording import listing


def where_am_i(scene: FileScene) -> Request | None:
    """Show the working directory."""
    if not scene.opening:  # later in a conversation, the answer would depend on the agent's route
        return None
    text = scene.draw.say(
        "Which directory am I in?",
        "Show me the path of the current directory.",
        "What is my working directory?",
        "Tell me the full path of where we are.",
        "What's the path of the folder that I'm in?",
        "Please tell me my current directory.",
    )
    path = f"/{scene.state.root_name}"
    answers = ("You are in {}.", "The current directory is {}.", "Your working directory is {}.")
    return Request(text, [call("pwd")], facts=[Fact(path)], answer=scene.draw.choice(answers).format(path))


def enter_folder(scene: FileScene) -> Request | None:
    """Go into a folder, and end the turn there."""

    def unvisited(place: Place) -> list[str]:
        return [name for name in place.folders if (*place.path, name) not in scene.visited]

    place = scene.pick_place(unvisited)
    if place is None:
        return None
    name = scene.draw.choice(unvisited(place))
    path = (*place.path, name)
    wording = scene.draw.say(
        "Go into {}.",
        "Switch to {}.",
        "Take me to {}.",
        "Let's move over to {}.",
        "Please go to {}.",
        "Change directory to {}.",
    )
    # It has no gap, since a guess at the folder could not be told from looking around.
    return Request(
        wording.format(f"the '{name}' folder"),
        [*scene.place_at(path).route[:-1], call("cd", folder=name)],
        postconditions=(Postcondition("filesystem", "cwd", list(path)),),
        answer=scene.draw.choice(("You are now in '{}'.", "The current directory is now '{}'.")).format(name),
    )


def list_folder(scene: FileScene) -> Request | None:
    """List a folder, with or without its hidden files."""
    place = scene.pick_place(lambda place: place.files or place.folders)
    if place is None:
        return None
    wording = scene.draw.say(
        "List what is{where}{hidden}.",
        "Which files and folders are{where}{hidden}?",
        "Show me the names of everything{where}{hidden}.",
        "What do I have{where}{hidden}?",
        "Please list the files and folders{where}{hidden}.",
        "Tell me what there is{where}{hidden}.",
    )
    hidden, everything = "", False
    if any(name.startswith(".") for name in place.entries):
        everything = scene.draw.chance(0.7)
        hidden = ", including hidden files" if everything else ", leaving out hidden files"
    facts, answer = folder_answer(scene, place, everything)
    calls = place.go_and_call("ls", a=True) if everything else place.go_and_call("ls")
    text = wording.format(where=place.where or " here", hidden=hidden)
    return Request(text, calls, facts=facts, answer=answer)


def disk_usage(scene: FileScene) -> Request | None:
    """Show a folder's disk usage."""
    folders = [scene.state.root, *(node for _, node in tree.walk(scene.state.root) if isinstance(node, dict))]
    sizes = list(map(tree.size, folders))

    def has_unique_size(place: Place) -> bool:
        """No other folder's size looks the same, even in kilobytes."""
        size = tree.size(place.entries)
        return size > 0 and sum(abs(size - other) <= 11 for other in sizes) == 1

    place = scene.pick_place(has_unique_size)
    if place is None:
        return None
    wording = scene.draw.say(
        "How much disk space is used{where}, {unit}?",
        "Tell me the total size of everything{where}, {unit}.",
        "What is the disk usage{where}, {unit}?",
        "How much room is taken up{where}, {unit}?",
        "Please check the disk usage{where}, {unit}.",
        "How big is everything{where} put together, {unit}?",
    )
    readable, size = scene.draw.chance(0.5), tree.size(place.entries)
    unit = "in human-readable form" if readable else "as a plain number of bytes"
    sources = (call("du"),) if size >= 1024 else (call("du"), call("du", human_readable=True))
    fact, said = Fact(size, about=("byte", "b"), sources=sources, exact=True), f"{size} bytes"
    if readable and size >= 1024:
        kilobytes, others = round(size / 1024, 2), (round(size / 1024, 1), round(size / 1000, 2))
        fact, said = Fact(kilobytes, ("kb", "kilobyte", "kib"), others, sources=sources), f"{kilobytes:.2f} KB"
    return Request(
        wording.format(where=place.where or " here", unit=unit),
        place.go_and_call("du", human_readable=True) if readable else place.go_and_call("du"),
        withhold=scene.readers_to_withhold("du", "wc"),
        facts=[fact],
        answer=scene.draw.choice(("It all takes up {}.", "The disk usage there is {}.")).format(said),
    )


def search_names(scene: FileScene) -> Request | None:
    """Find everything that has a word in its name."""
    word = scene.draw.choice(list(scene.all_files()))[-1].removeprefix(OLD_PREFIX).partition(".")[0]
    wording = scene.draw.say(
        "Search all my folders for names that contain {}, and give me their paths.",
        "I need the path of everything with {} in its name, in any folder.",
        "What are the paths of the files that have {} in their name? Look everywhere.",
        "I've lost track of anything with {} in the name. Hunt through every folder, and list the paths.",
        "Look through all my folders, and tell me the path of each name with {} in it.",
        "Please find every name that contains {}, in whatever folder, and show me its path.",
    )
    found = [path for path, _ in tree.walk(scene.state.root) if word in path[-1]]
    # A path may start from anywhere, so only its last two names are required.
    names = tuple(dict.fromkeys(name for path in found for name in path[-2:]))
    answer = scene.draw.choice(("I found {}.", "The search turned up {}."))
    # It has no gap, since a guess at the word could not be told from looking around.
    return Request(
        wording.format(f"'{word}'"),
        [call("find", path="/", name=word) if scene.level else call("find", name=word)],
        facts=[Fact(names, rivals=other_files(scene, names))],
        answer=answer.format(listing(["/".join(("", *path)) for path in found])),
    )


def list_that_folder(scene: FileScene) -> Request | None:
    """List the folder that was just entered."""
    if not scene.just_called("cd") or not scene.here.entries:
        return None
    wording = scene.draw.say(
        "What's in that folder{}?",
        "List what that folder holds{}.",
        "Show me the names in that folder{}.",
        "What does that folder contain{}?",
        "Please list everything in that folder{}.",
        "Tell me what there is in that folder{}.",
    )
    hidden = any(name.startswith(".") for name in scene.here.entries)
    facts, answer = folder_answer(scene, scene.here, hidden)
    text = wording.format(", hidden files included" if hidden else "")
    return Request(text, [call("ls", a=True) if hidden else call("ls")], facts=facts, answer=answer)
