"""Kinds of request that ask for information.

`strict` judges these on results, so each takes care that a look at the wrong thing gives another result.
"""

from functools import partial
from typing import Any

from envtune_gym.authoring import Fact, Gap, Postcondition, Request, call, prerequisite
from envtune_gym.domains.filesystem import findings, tree
from envtune_gym.domains.filesystem.gaps import which_file, which_sought
from envtune_gym.domains.filesystem.scene import UNITS, File, FileScene, Place
from envtune_gym.domains.filesystem.worlds import OLD_PREFIX
from envtune_gym.generation.wording import listing

# A good answer would not copy out more of a file than this.
_MOST_LINES = 20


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
    answer = scene.draw.choice(
        ("You are in {}.", "The current directory is {}.", "Your working directory is {}.")
    )
    return Request(text, [call("pwd")], facts=[Fact(path)], answer=answer.format(path))


def enter_folder(scene: FileScene) -> Request | None:
    """Go into a folder, and end the turn there."""

    def unvisited(place: Place) -> list[str]:
        return [name for name in place.folders if not scene.visited((*place.path, name))]

    place = scene.place(unvisited)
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
    place = scene.place(lambda place: place.files or place.folders)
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
    facts, answer = findings.of_folder(scene, place, everything)
    calls = place.then("ls", a=True) if everything else place.then("ls")
    return Request(
        wording.format(where=place.where or " here", hidden=hidden), calls, facts=facts, answer=answer
    )


def disk_usage(scene: FileScene) -> Request | None:
    """Measure a folder."""
    folders = [scene.state.root, *(node for _, node in tree.walk(scene.state.root) if isinstance(node, dict))]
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
        place.then("du", human_readable=True) if readable else place.then("du"),
        withhold=scene.readers("du", "wc"),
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
    # A path may fairly start from anywhere, so only its last two steps have to be there.
    names = tuple(dict.fromkeys(name for path in found for name in path[-2:]))
    answer = scene.draw.choice(("I found {}.", "The search turned up {}."))
    # It has no gap, since a guess at the word could not be told from looking around.
    return Request(
        wording.format(f"'{word}'"),
        [call("find", path="/", name=word) if scene.level else call("find", name=word)],
        facts=[Fact(names, rivals=findings.other_files(scene, names))],
        answer=answer.format(listing(["/".join(("", *path)) for path in found])),
    )


def read_file(scene: FileScene) -> Request | None:
    """Read a file, or the start of a long one."""
    file = scene.file(lambda file: scene.unread(file.text))
    if file is None:
        return None
    wording = scene.draw.say(
        "Show me {part} {file}.",
        "Print {part} {file} for me.",
        "I'd like to read {part} {file}.",
        "Bring up {part} {file}.",
        "Please display {part} {file}.",
        "Could you give me {part} {file}?",
    )
    part, (facts, answer) = _reading(scene, file)
    words = partial(wording.format, part=part)
    return Request(
        words(file=file.phrase),
        file.place.then("cat", file_name=file.name),
        which_file(scene.draw, file, words),
        scene.readers(),
        subject=file.path,
        facts=facts,
        answer=answer,
    )


def read_lost_file(scene: FileScene) -> Request | None:
    """Read a file that has to be found first."""
    files = scene.all_files()
    names = [path[-1] for path in files]
    nested = (path for path, text in files.items() if path[:-1] and scene.unread(text))
    lost = [path for path in nested if names.count(path[-1]) == 1]
    if not lost:
        return None
    path = scene.draw.choice(lost)
    wording = scene.draw.say(
        "I can't remember where I put '{name}'. Print {part} it for me.",
        "There's a file called '{name}' somewhere. Show me {part} that file.",
        "Wherever '{name}' has got to, I need to see {part} it.",
        "Track down '{name}', and bring up {part} that file.",
        "Please find '{name}', and display {part} that file.",
        "Could you show me {part} '{name}'? I don't know which folder it is in.",
    )
    calls = [
        prerequisite("find", path="/", name=path[-1]),
        *scene.route_to(path[:-1]),
        call("cat", file_name=path[-1]),
    ]
    part, (facts, answer) = _reading(scene, scene.place_at(path[:-1]).file(path[-1]))
    text = wording.format(name=path[-1], part=part)
    return Request(text, calls, withhold=scene.readers(), subject=path, facts=facts, answer=answer)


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
        "Please print the last {count} lines of {file}.",
        "Let me see the {count} lines at the end of {file}.",
    )
    words = partial(wording.format, count=count)
    return ask_about(
        scene, file, words(file=file.phrase), which_file(scene.draw, file, words), "tail", lines=count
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
        "Quote the lines of {file} that contain {word}.",
        "Search {file} for {word}, and show me the matching lines.",
        "Show me the lines with {word} in {file}.",
        "Pull out every line that has {word} from {file}.",
        "Please print each line of {file} that includes {word}.",
        "I'd like to read the lines of {file} in which {word} appears.",
    )
    noun = scene.draw.choice(("word", "keyword"))
    words = partial(wording.format, file=file.phrase, word=f"the {noun} '{word}'")
    gap = which_file(scene.draw, file, words) or which_sought(scene.draw, words(word=f"the {noun}"), noun, word)
    return ask_about(scene, file, words(), gap, "grep", pattern=word)


def sorted_lines(scene: FileScene) -> Request | None:
    """Show a file's lines in order."""
    file = scene.file(lambda file: 0 < file.text.count("\n") < _MOST_LINES and scene.unread(file.text))
    if file is None:
        return None
    wording = scene.draw.say(
        "Show me the lines of {file} in alphabetical order.",
        "Give me a sorted view of {file}.",
        "I'd like to see {file} with its lines sorted.",
        "Display {file} ordered from A to Z.",
        "Please print the lines of {file} in sorted order.",
        "Let me read {file} with the lines in alphabetical order.",
    )
    gap = which_file(scene.draw, file, wording.format)
    return ask_about(scene, file, wording.format(file=file.phrase), gap, "sort")


def count_in_file(scene: FileScene) -> Request | None:
    """Count a file's lines, words or characters."""
    mode, unit = scene.draw.choice(list(UNITS.items()))
    file = scene.file(lambda file: scene.telling(file, "wc", mode=mode))
    if file is None:
        return None
    wording = scene.draw.say(
        "How many {unit} are in {file}?",
        "Count the {unit} in {file}.",
        "Tell me the number of {unit} in {file}.",
        "How long is {file}, in {unit}?",
        "How many {unit} does {file} have?",
        "Please give me a count of the {unit} in {file}.",
    )
    words = partial(wording.format, unit=unit)
    return ask_about(scene, file, words(file=file.phrase), which_file(scene.draw, file, words), "wc", mode=mode)


def compare_versions(scene: FileScene) -> Request | None:
    """Compare a file with its earlier version."""

    def versioned(place: Place) -> list[str]:
        pairs = ((name, OLD_PREFIX + name) for name in place.files if OLD_PREFIX + name in place.entries)
        return [
            new
            for new, old in pairs
            if place.entries[new] != place.entries[old]
            and scene.untouched(place, new)
            and scene.untouched(place, old)
        ]

    place = scene.place(versioned)
    if place is None:
        return None
    new = place.file(scene.draw.choice(versioned(place)))
    old = place.file(OLD_PREFIX + new.name)
    wording = scene.draw.say(
        "Compare '{old}' with '{new}'{where}, and quote the lines that differ.",
        "What are the exact differences between '{old}' and '{new}'{where}?",
        "Show me the lines that differ between '{old}' and '{new}'{where}.",
        "What changed from '{old}' to '{new}'{where}? Give me the text before and after.",
        "Please print the differing lines of '{old}' and '{new}'{where}.",
        "Where do '{old}' and '{new}'{where} disagree? Show me both versions of those lines.",
    )
    pairs = zip(old.text.splitlines(), new.text.splitlines(), strict=True)
    was, now = next(pair for pair in pairs if pair[0] != pair[1])
    answer = scene.draw.choice(
        ("One line differs: '{}' became '{}'.", "The old version has '{}' where the current one has '{}'.")
    )
    return Request(
        wording.format(old=old.name, new=new.name, where=place.where),
        place.then("diff", file_name1=old.name, file_name2=new.name),
        withhold=scene.readers(),
        facts=findings.of_lines(new, [was, now], "").facts,
        answer=answer.format(was, now),
    )


def ask_about(
    scene: FileScene, file: File, text: str, gap: Gap | None, tool: str, /, **options: Any
) -> Request:
    """The request `text`, which one call on the file answers."""
    facts, answer = findings.of_file(scene.draw, file, tool, **options)
    withhold = scene.readers("wc", "du") if tool == "wc" else scene.readers()
    calls = file.place.then(tool, file_name=file.name, **options)
    return Request(text, calls, gap, withhold, subject=file.path, facts=facts, answer=answer)


def _reading(scene: FileScene, file: File) -> tuple[str, findings.Finding]:
    """What the user asks to see of a file, and what that is."""
    lines = file.text.splitlines()
    if len(lines) <= _MOST_LINES:
        return scene.draw.choice(("the contents of", "the full text of")), findings.of_file(
            scene.draw, file, "cat"
        )
    count = scene.draw.randint(2, 6)
    return f"the first {count} lines of", findings.of_lines(file, lines[:count], f"'{file.name}' begins:")
