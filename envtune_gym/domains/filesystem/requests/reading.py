"""Requests that ask what a file holds.

`strict` scoring judges these on tool results, so each makes sure that another file gives another result.
"""

from dataclasses import replace
from functools import partial
from typing import Any

from envtune_gym.authoring import Gap, Request, call, prerequisite
from envtune_gym.domains.filesystem.initial_state import OLD_PREFIX
from envtune_gym.domains.filesystem.requests import gaps
from envtune_gym.domains.filesystem.requests.answers import Answer, file_answer, lines_answer
from envtune_gym.domains.filesystem.scene import UNITS, File, FileScene, Place, tool_result

# A good answer would not copy out more of a file than this.
_MAX_QUOTED_LINES = 20


def read_file(scene: FileScene) -> Request | None:
    """Read a file, or the start of a long one."""
    file = scene.pick_file(lambda file: scene.unread(file.text))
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
    part, (facts, answer) = _part_to_read(scene, file)
    render = partial(wording.format, part=part)
    return Request(
        render(file=file.phrase),
        file.go_and_call("cat"),
        gap=gaps.which_file(scene.draw, file, render),
        withhold=scene.readers_to_withhold(),
        subject=file.path,
        facts=facts,
        answer=answer,
    )


def find_and_read_file(scene: FileScene) -> Request | None:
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
    part, (facts, answer) = _part_to_read(scene, scene.place_at(path[:-1]).file(path[-1]))
    text = wording.format(name=path[-1], part=part)
    return Request(text, calls, withhold=scene.readers_to_withhold(), subject=path, facts=facts, answer=answer)


def last_lines(scene: FileScene) -> Request | None:
    """Show the end of a file."""
    file = scene.pick_file(lambda file: file.text.count("\n") >= 3)
    if file is None:
        return None
    count = scene.draw.randint(2, min(9, file.text.count("\n")))
    if not scene.has_unique_result(file, "tail", lines=count):
        return None
    wording = scene.draw.say(
        "Show me the last {count} lines of {file}.",
        "What are the final {count} lines of {file}?",
        "I only need the last {count} lines of {file}.",
        "Give me the bottom {count} lines of {file}.",
        "Please print the last {count} lines of {file}.",
        "Let me see the {count} lines at the end of {file}.",
    )
    render = partial(wording.format, count=count)
    return file_question(
        scene, file, render(file=file.phrase), gaps.which_file(scene.draw, file, render), "tail", lines=count
    )


def matching_lines(scene: FileScene) -> Request | None:
    """Show the lines of a file that contain a word."""
    file = scene.pick_file(lambda file: "\n" in file.text)
    if file is None:
        return None
    word = scene.draw.choice(file.text.splitlines()).split()[2]  # the status
    if not scene.has_unique_result(file, "grep", pattern=word):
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
    render = partial(wording.format, file=file.phrase, word=f"the {noun} '{word}'")
    gap = gaps.which_file(scene.draw, file, render) or gaps.which_pattern(
        scene.draw, render(word=f"the {noun}"), noun, word
    )
    return file_question(scene, file, render(), gap, "grep", pattern=word)


def sorted_lines(scene: FileScene) -> Request | None:
    """Show a file's lines in order."""
    file = scene.pick_file(
        lambda file: 0 < file.text.count("\n") < _MAX_QUOTED_LINES and scene.unread(file.text)
    )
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
    gap = gaps.which_file(scene.draw, file, wording.format)
    return file_question(scene, file, wording.format(file=file.phrase), gap, "sort")


def count_in_file(scene: FileScene) -> Request | None:
    """Count a file's lines, words or characters."""
    mode, unit = scene.draw.choice(list(UNITS.items()))
    file = scene.pick_file(lambda file: scene.has_unique_result(file, "wc", mode=mode))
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
    render = partial(wording.format, unit=unit)
    return file_question(
        scene, file, render(file=file.phrase), gaps.which_file(scene.draw, file, render), "wc", mode=mode
    )


def compare_versions(scene: FileScene) -> Request | None:
    """Compare a file with its earlier version."""

    def versioned(place: Place) -> list[str]:
        pairs = ((name, OLD_PREFIX + name) for name in place.files if OLD_PREFIX + name in place.entries)
        return [
            new
            for new, old in pairs
            if place.entries[new] != place.entries[old]
            and scene.unchanged(place, new)
            and scene.unchanged(place, old)
        ]

    place = scene.pick_place(versioned)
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
        place.go_and_call("diff", file_name1=old.name, file_name2=new.name),
        withhold=scene.readers_to_withhold(),
        facts=lines_answer(new, [was, now], "").facts,
        answer=answer.format(was, now),
    )


def same_for_another(scene: FileScene) -> Request | None:
    """Ask the same question about another file."""
    last = scene.just_called("wc", "grep", "tail")
    if last is None:
        return None
    tool, options = last.call.name, dict(last.call.arguments)
    del options["file_name"]

    def suits(file: File) -> bool:
        return (
            file.path != scene.subject
            and file.text.count("\n") >= options.get("lines", 1)
            and all(tool_result(file.text, tool, **options).values())
            and scene.has_unique_result(file, tool, **options)
        )

    file = scene.pick_file(suits)
    if file is None:
        return None
    wording = scene.draw.say(
        "Do the same for {file}.",
        "And what about {file}?",
        "Now the same for {file}, please.",
        "Likewise for {file}.",
        "Please repeat that for {file}.",
        "How about {file}?",
    )
    gap = gaps.which_file(scene.draw, file, wording.format)
    # The previous request has used the tool, so it can't be withheld now.
    return replace(
        file_question(scene, file, wording.format(file=file.phrase), gap, tool, **options), withhold=()
    )


def file_question(
    scene: FileScene, file: File, text: str, gap: Gap | None, tool: str, /, **options: Any
) -> Request:
    """A request with this `text` that one call of `tool` on the file answers."""
    facts, answer = file_answer(scene.draw, file, tool, **options)
    withhold = scene.readers_to_withhold("wc", "du") if tool == "wc" else scene.readers_to_withhold()
    calls = file.go_and_call(tool, **options)
    return Request(text, calls, gap=gap, withhold=withhold, subject=file.path, facts=facts, answer=answer)


def _part_to_read(scene: FileScene, file: File) -> tuple[str, Answer]:
    """The part of a file to ask for, such as "the first 3 lines of", and the answer."""
    lines = file.text.splitlines()
    if len(lines) <= _MAX_QUOTED_LINES:
        part = scene.draw.choice(("the contents of", "the full text of"))
        return part, file_answer(scene.draw, file, "cat")
    count = scene.draw.randint(2, 6)
    return f"the first {count} lines of", lines_answer(file, lines[:count], f"'{file.name}' begins:")
