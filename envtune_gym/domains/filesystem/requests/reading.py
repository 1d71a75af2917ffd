"""Requests that ask what a file holds.

`strict` scoring judges these on tool results, so each makes sure that another file gives another result.
"""

from dataclasses import replace
from typing import Any

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.filesystem.initial_state import OLD_PREFIX
from envtune_gym.domains.filesystem.requests import gaps
from envtune_gym.domains.filesystem.requests.answers import Answer, file_answer, lines_answer
from envtune_gym.domains.filesystem.scene import UNITS, File, FileScene, Place, tool_result
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.phrasing import with_slip
from envtune_gym.generation.scene import require

# A good answer would not copy out more of a file than this.
_MAX_QUOTED_LINES = 20


def read_file(scene: FileScene) -> Request:
    """Read a file, or the start of a long one."""
    file = scene.pick_file(lambda file: scene.unread(file.text))
    part, (facts, answer) = _part_to_read(scene, file)
    text = scene.say(
        f"show me {part} {file}",
        f"I'd like to read {part} {file}.",
        f"I can't open anything on this phone. Can you paste {part} {file} here?",
        f"pull up {part} {file}",
    )
    calls, readers = file.go_and_call("cat"), scene.readers_to_withhold()
    return scene.ask(text, calls, answer, file.which, facts=facts, withhold=readers, subject=file.path)


def find_and_read_file(scene: FileScene) -> Request:
    """Read a file that has to be found first."""
    files = scene.all_files()
    names = [path[-1] for path in files]
    nested = (path for path, text in files.items() if path[:-1] and scene.unread(text))
    path = scene.pick([path for path in nested if names.count(path[-1]) == 1])
    folder, name = path[:-1], path[-1]
    part, (facts, answer) = _part_to_read(scene, scene.place_at(folder).file(name))
    text = scene.say(
        f"I can't remember where I put '{name}'. Can you find it and show me {part} the file?",
        f"There's a file called '{name}' somewhere. I need to see {part} that file.",
        f"dig out '{name}', wherever it is, and give me {part} that file",
        f"Could you show me {part} '{name}'? No idea which folder it's in.",
    )
    calls = [prerequisite("find", path="/", name=name), *scene.route_to(folder), call("cat", file_name=name)]
    return scene.ask(text, calls, answer, facts=facts, withhold=scene.readers_to_withhold(), subject=path)


def last_lines(scene: FileScene) -> Request:
    """Show the end of a file."""
    file = scene.pick_file(lambda file: file.text.count("\n") >= 3)
    count = scene.draw.randint(2, min(9, file.text.count("\n")))
    require(scene.has_unique_result(file, "tail", lines=count))
    said = with_slip(scene, str(count), str(count + 1))
    text = scene.say(
        f"show me the last {said} lines of {file}",
        f"What are the final {said} lines of {file}?",
        f"I just want to see where I left off in {file}. The last {said} lines will do.",
        f"read me the bottom {said} lines of {file}",
    )
    return file_question(scene, text, file, "tail", lines=count)


def matching_lines(scene: FileScene) -> Request:
    """Show the lines of a file that contain a word."""
    file = scene.pick_file(lambda file: "\n" in file.text)
    status = scene.pick(file.text.splitlines()).split()[2]
    require(scene.has_unique_result(file, "grep", pattern=status))
    word = gaps.pattern(scene.pick(("word", "keyword")), status)
    text = scene.say(
        f"show me the lines with {word} in {file}",
        f"search {file} for {word}, and read me the lines that match",
        f"I don't want to wade through all of {file}. What do the lines with {word} say, exactly?",
        f"pull out every line that has {word} from {file}",
    )
    return file_question(scene, text, file, "grep", word, pattern=status)


def sorted_lines(scene: FileScene) -> Request:
    """Show a file's lines in order."""
    file = scene.pick_file(lambda f: 0 < f.text.count("\n") < _MAX_QUOTED_LINES and scene.unread(f.text))
    text = scene.say(
        f"show me the lines of {file} in alphabetical order",
        f"I'd like to see {file} with its lines sorted. No need to change the file.",
        f"I can't find anything in {file}. Can you list its lines for me from A to Z?",
        f"read {file} back to me with the lines sorted alphabetically",
    )
    return file_question(scene, text, file, "sort")


def count_in_file(scene: FileScene) -> Request:
    """Count a file's lines, words or characters."""
    mode, unit = scene.pick(list(UNITS.items()))
    file = scene.pick_file(lambda file: scene.has_unique_result(file, "wc", mode=mode))
    text = scene.say(
        f"How many {unit} are in {file}?",
        f"count the {unit} in {file}",
        f"I think {file} may be too long to send. How many {unit} is it?",
        f"How long is {file}, in {unit}?",
        f"How many {unit} does {file} have?",
        f"A form wants the number of {unit} in {file}. What should I put?",
    )
    return file_question(scene, text, file, "wc", mode=mode)


def compare_versions(scene: FileScene) -> Request:
    """Compare a file with its earlier version."""

    def versions(place: Place) -> list[tuple[File, File]]:
        kept = {name: place.file(name) for name in place.files if scene.unchanged(place, name)}
        pairs = ((kept.get(OLD_PREFIX + name), new) for name, new in kept.items())
        return [(old, new) for old, new in pairs if old and old.text != new.text]

    place, (old, new) = scene.pick_entry(versions)
    both = f"'{old.name}' and '{new.name}'{place.where}"
    text = scene.say(
        f"compare '{old.name}' with {new}, and quote the lines that differ",
        f"Someone's been editing. What exactly is different between {both}? Show me both versions.",
        f"What changed from '{old.name}' to {new}? Give me the text before and after.",
        f"Where do {both} disagree? Show me both versions of those lines.",
    )
    pairs = zip(old.text.splitlines(), new.text.splitlines(), strict=True)
    was, now = next(pair for pair in pairs if pair[0] != pair[1])
    answers = (
        f"One line differs: '{was}' became '{now}'.",
        f"The old version has '{was}' where the current one has '{now}'.",
    )
    calls = place.go_and_call("diff", file_name1=old.name, file_name2=new.name)
    facts = lines_answer(new, [was, now], "").facts
    return scene.ask(text, calls, answers, facts=facts, withhold=scene.readers_to_withhold())


def same_for_another(scene: FileScene) -> Request:
    """Ask the same question about another file."""
    last = scene.just_called("wc", "grep", "tail").call
    tool, options = last.name, {name: value for name, value in last.arguments.items() if name != "file_name"}

    def suits(file: File) -> bool:
        return (
            file.path != scene.subject
            and file.text.count("\n") >= options.get("lines", 1)
            and all(tool_result(file.text, tool, **options).values())
            and scene.has_unique_result(file, tool, **options)
        )

    file = scene.pick_file(suits)
    text = scene.say(
        f"do the same for {file}",
        f"And what about {file}?",
        f"Same again for {file}, please.",
        f"How about {file}?",
    )
    # The previous request has used the tool, so it can't be withheld now.
    return replace(file_question(scene, text, file, tool, **options), withhold=())


def file_question(
    scene: FileScene, text: str, file: File, tool: str, /, *details: Detail, **options: Any
) -> Request:
    """A request that one call of `tool` on the file answers. It may leave out the file, or else `details`."""
    calls, (facts, answer) = file.go_and_call(tool, **options), file_answer(scene.draw, file, tool, **options)
    tools = scene.readers_to_withhold("wc", "du") if tool == "wc" else scene.readers_to_withhold()
    return scene.ask(text, calls, answer, file.which, *details, facts=facts, withhold=tools, subject=file.path)


def _part_to_read(scene: FileScene, file: File) -> tuple[str, Answer]:
    """The part of a file to ask for, such as "the first 3 lines of", and the answer."""
    lines = file.text.splitlines()
    if len(lines) <= _MAX_QUOTED_LINES:
        return scene.pick(("the contents of", "the full text of")), file_answer(scene.draw, file, "cat")
    count = scene.draw.randint(2, 6)
    return f"the first {count} lines of", lines_answer(file, lines[:count], f"'{file.name}' begins:")
