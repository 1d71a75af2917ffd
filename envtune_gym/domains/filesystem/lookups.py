"""Kinds of request that ask for information.

These are judged on results, so each takes care that a look at the wrong thing gives another result.
"""

from envtune_gym.domains.filesystem import tree
from envtune_gym.domains.filesystem.scene import UNITS, FileScene, Place
from envtune_gym.domains.filesystem.worlds import OLD_PREFIX
from envtune_gym.generation.request import Gap, Request, call, means
from envtune_gym.scoring.state import Leaves


def where_am_i(scene: FileScene) -> Request | None:
    """Show the working directory."""
    if not scene.opening:  # later in a conversation, the answer would depend on the agent's route
        return None
    text = scene.draw.say(
        "Which directory am I in?",
        "Show me the path of the current directory.",
        "What is my working directory?",
        "Tell me the full path of where we are.",
    )
    return Request(text, [call("pwd")])


def enter_folder(scene: FileScene) -> Request | None:
    """Go into a folder, and end the turn there."""

    def unvisited(place: Place) -> list[str]:
        return [name for name in place.folders if not scene.visited((*place.path, name))]

    place = scene.place(unvisited)
    if place is None:
        return None
    name = scene.draw.choice(unvisited(place))
    path = (*place.path, name)
    wording = scene.draw.say("Go into {}.", "Switch to {}.", "Take me to {}.", "Let's move over to {}.")
    # It has no gap, since a guess at the folder could not be told from looking around.
    return Request(
        wording.format(f"the '{name}' folder"),
        [*scene.place_at(path).route[:-1], call("cd", folder=name)],
        leaves=(Leaves("filesystem", "cwd", list(path)),),
    )


def list_folder(scene: FileScene) -> Request | None:
    """List a folder, with or without its hidden files."""
    place = scene.place(lambda place: place.entries)
    if place is None:
        return None
    wording = scene.draw.say(
        "List what is{where}{hidden}.",
        "Which files and folders are{where}{hidden}?",
        "Show me the names of everything{where}{hidden}.",
        "What do I have{where}{hidden}?",
    )
    hidden, calls = "", place.then("ls")
    if any(name.startswith(".") for name in place.entries):
        hidden = ", leaving out hidden files"
        if scene.draw.chance(0.7):
            hidden, calls = ", including hidden files", place.then("ls", a=True)
    return Request(wording.format(where=place.where or " here", hidden=hidden), calls)


def disk_usage(scene: FileScene) -> Request | None:
    """Measure a folder."""
    folders = [scene.domain.root, *(node for _, node in tree.walk(scene.domain.root) if isinstance(node, dict))]
    sizes = list(map(tree.size, folders))

    def telling(place: Place) -> bool:
        """No other folder's size looks the same, even in kilobytes."""
        size = tree.size(place.entries)
        return size > 0 and sum(abs(size - other) <= 11 for other in sizes) == 1

    place = scene.place(telling)
    if place is None:
        return None
    wording = scene.draw.say(
        "How much disk space is used{where}, {unit}?",
        "Tell me the total size of everything{where}, {unit}.",
        "What is the disk usage{where}, {unit}?",
        "How much room do the files{where} take up, {unit}?",
    )
    readable = scene.draw.chance(0.5)
    unit = "in human-readable form" if readable else "as a plain number of bytes"
    calls = place.then("du", human_readable=True) if readable else place.then("du")
    return Request(
        wording.format(where=place.where or " here", unit=unit), calls, withhold=scene.readers("du", "wc")
    )


def search_names(scene: FileScene) -> Request | None:
    """Find everything that has a word in its name."""
    path = scene.draw.choice(list(scene.all_files()))
    word = path[-1].removeprefix(OLD_PREFIX).partition(".")[0]
    wording = scene.draw.say(
        "Search all my folders for names that contain {}.",
        "Locate everything with {} in its name, in any folder.",
        "Where are the files that have {} in their name? Look everywhere.",
        "I've lost track of anything with {} in the name. Hunt through every folder.",
    )
    # It has no gap, since a guess at the word could not be told from looking around.
    search = call("find", path="/", name=word) if scene.level else call("find", name=word)
    return Request(wording.format(f"'{word}'"), [search])


def read_file(scene: FileScene) -> Request | None:
    """Read a file."""
    file = scene.file(lambda file: scene.unread(file.text))
    if file is None:
        return None
    wording = scene.draw.say(
        "Show me the contents of {file}.",
        "What does {file} say?",
        "I'd like to read {file}.",
        "Bring up the full text of {file}.",
    )
    calls = file.place.then("cat", file_name=file.name)
    text = wording.format(file=file.phrase)
    return Request(text, calls, file.unnamed(wording), scene.readers(), subject=file.path)


def read_lost_file(scene: FileScene) -> Request | None:
    """Read a file that has to be found first."""
    files = scene.all_files()
    names = [path[-1] for path in files]
    nested = (path for path, text in files.items() if path[:-1] and scene.unread(text))
    lost = [path for path in nested if names.count(path[-1]) == 1]
    if not lost:
        return None
    path = scene.draw.choice(lost)
    text = scene.draw.say(
        f"I can't remember where I put '{path[-1]}'. What does it say?",
        f"There's a file called '{path[-1]}' somewhere. Show me its contents.",
        f"Wherever '{path[-1]}' has got to, I need to read it.",
    )
    calls = [
        means("find", path="/", name=path[-1]),
        *scene.route_to(path[:-1]),
        call("cat", file_name=path[-1]),
    ]
    return Request(text, calls, withhold=scene.readers(), subject=path)


def last_lines(scene: FileScene) -> Request | None:
    """Show the end of a file."""
    file = scene.file(lambda file: file.text.count("\n") >= 3)
    if file is None:
        return None
    count = scene.draw.randint(2, min(9, file.text.count("\n")))
    if not scene.telling(file, "tail", lines=count):
        return None
    wording = scene.draw.say(
        "Show me the last {count} lines of {file}.",
        "What are the final {count} lines of {file}?",
        "I only need the last {count} lines of {file}.",
        "Give me the bottom {count} lines of {file}.",
    )
    vague = f"I need an exact number of lines from the end of {file.phrase}."
    return Request(
        wording.format(count=count, file=file.phrase),
        file.place.then("tail", file_name=file.name, lines=count),
        Gap(vague, "How many lines?", f"The last {count}."),
        scene.readers(),
        subject=file.path,
    )


def matching_lines(scene: FileScene) -> Request | None:
    """Show the lines of a file that contain a word."""
    file = scene.file(lambda file: "\n" in file.text)
    if file is None:
        return None
    word = scene.draw.choice(file.text.splitlines()).split()[2]  # the status
    if not scene.telling(file, "grep", pattern=word):
        return None
    wording = scene.draw.say(
        "Which lines of {file} contain {word}?",
        "Search {file} for {word}.",
        "Show me the lines with {word} in {file}.",
        "Pull out every mention of {word} from {file}.",
    )
    return Request(
        wording.format(file=file.phrase, word=f"'{word}'"),
        file.place.then("grep", file_name=file.name, pattern=word),
        Gap(wording.format(file=file.phrase, word="a certain word"), "Which word?", f"It's '{word}'."),
        scene.readers(),
        subject=file.path,
    )


def sorted_lines(scene: FileScene) -> Request | None:
    """Show a file's lines in order."""
    file = scene.file(lambda file: "\n" in file.text and scene.unread(file.text))
    if file is None:
        return None
    wording = scene.draw.say(
        "Show me the lines of {file} in alphabetical order.",
        "Give me a sorted view of {file}.",
        "I'd like to see {file} with its lines sorted.",
        "Display {file} ordered from A to Z.",
    )
    calls = file.place.then("sort", file_name=file.name)
    text = wording.format(file=file.phrase)
    return Request(text, calls, file.unnamed(wording), scene.readers(), subject=file.path)


def count_in_file(scene: FileScene) -> Request | None:
    """Count a file's lines, words or characters."""
    mode, unit = scene.draw.choice(list(UNITS.items()))
    file = scene.file(lambda file: scene.telling(file, "wc", mode=mode))
    if file is None:
        return None
    wording = scene.draw.say(
        f"How many {unit} are in {{file}}?",
        f"Count the {unit} in {{file}}.",
        f"Tell me the number of {unit} in {{file}}.",
        f"How long is {{file}}, in {unit}?",
    )
    calls = file.place.then("wc", file_name=file.name, mode=mode)
    text = wording.format(file=file.phrase)
    return Request(text, calls, file.unnamed(wording), scene.readers("wc", "du"), subject=file.path)


def compare_versions(scene: FileScene) -> Request | None:
    """Compare a file with its earlier version."""

    def versioned(place: Place) -> list[str]:
        texts = place.entries
        return [name for name in place.files if texts.get(OLD_PREFIX + name, texts[name]) != texts[name]]

    place = scene.place(versioned)
    if place is None:
        return None
    new = scene.draw.choice(versioned(place))
    old = OLD_PREFIX + new
    text = scene.draw.say(
        f"Compare '{old}' with '{new}'{place.where}.",
        f"What are the differences between '{old}' and '{new}'{place.where}?",
        f"Show me which lines differ between '{old}' and '{new}'{place.where}.",
        f"What changed from '{old}' to '{new}'{place.where}?",
    )
    return Request(text, place.then("diff", file_name1=old, file_name2=new), withhold=scene.readers())
