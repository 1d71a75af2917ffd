"""Requests that create a file or a folder, or write to a file.

`withhold` also lists the tools that offer a workaround: `cp` can make a new file too, for example.
"""

from collections.abc import Callable
from functools import partial

from envtune_gym.authoring import Gap, Request, prerequisite
from envtune_gym.domains.filesystem.initial_state import FOLDERS, file_name, line
from envtune_gym.domains.filesystem.requests import gaps
from envtune_gym.domains.filesystem.requests.answers import lines_of, written
from envtune_gym.domains.filesystem.scene import (
    UNITS,
    WRITERS,
    File,
    FileScene,
    Place,
    create_and_write,
    tool_result,
)


def create_folder(scene: FileScene) -> Request | None:
    """Create a folder."""
    place = scene.any_place()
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
        wording.format(name=scene.called(name), where=place.where),
        place.go_and_call("mkdir", dir_name=name),
        gap=gaps.NAME.gap(scene.draw, wording.format(name="", where=place.where), name),
        withhold=("mkdir", "cp"),
        answer=answer.format(name, place.where),
    )


def create_file(scene: FileScene) -> Request | None:
    """Create an empty file."""
    place = scene.any_place()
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
        wording.format(name=scene.called(name), where=place.where),
        place.go_and_call("touch", file_name=name),
        gap=gaps.NAME.gap(scene.draw, wording.format(name="", where=place.where), name),
        withhold=("touch", "cp"),
        subject=(*place.path, name),
        answer=answer.format(name, place.where),
    )


def overwrite_file(scene: FileScene) -> Request | None:
    """Replace a file's text."""
    # Overwriting what an earlier request wrote would hide an agent's failure to write it.
    file = scene.pick_file(lambda file: not file.text or scene.unchanged(file.place, file.name))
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
    render = partial(wording.format, file=file.phrase, text=f"the new text '{content}'")
    gap = gaps.which_file(scene.draw, file, render)
    gap = gap or gaps.CONTENT.gap(scene.draw, render(text="the new text"), f"'{content}'")
    return overwrite_request(scene, render(), file, content, gap)


def write_new_file(scene: FileScene) -> Request | None:
    """Write to a file that has to be created first."""
    place = scene.any_place()
    content = line(scene.draw)
    wording = scene.draw.say(
        "Save '{text}' in a new file{name}{where}.",
        "I need a new file{name}{where} that holds just '{text}'.",
        "Put the words '{text}' in a fresh file{name}{where}.",
        "Jot down '{text}' for me, in a file of its own{name}{where}.",
        "Please write '{text}' to a new file{name}{where}.",
        "Could you create a file{name}{where} with just the text '{text}'?",
    )
    return new_file_request(scene, place, partial(wording.format, text=content), content)


def count_into_new_file(scene: FileScene) -> Request | None:
    """Save a file's number of lines, words or characters in a new file."""
    file = scene.pick_file(lambda file: file.text)
    if file is None:
        return None
    mode, unit = scene.draw.choice(list(UNITS.items()))
    name = file_name(scene.draw)
    wording = scene.draw.say(
        "Count the {unit} in {file}, and save just that number next to it in a new file{name}.",
        "Next to {file}, I want a new file{name} that holds its number of {unit}, in digits and nothing else.",
        "Work out how many {unit} {file} has, and put the bare figure beside it in a new file{name}.",
    )
    render = partial(wording.format, unit=unit, file=file.phrase, name=scene.called(name))
    count = str(tool_result(file.text, "wc", mode=mode)["count"])
    return Request(
        render(),
        [*file.place.route, prerequisite("wc", file_name=file.name, mode=mode), *create_and_write(name, count)],
        gap=gaps.which_file(scene.draw, file, render) or gaps.NAME.gap(scene.draw, render(name=""), name),
        withhold=WRITERS,
        answer=f"The number of {unit} in '{file.name}' is {count}. {written(scene.draw, name, count)}",
    )


def save_count(scene: FileScene) -> Request | None:
    """Save the count that was just given."""
    last = scene.just_called("wc")
    if last is None:
        return None
    wording = scene.draw.say(
        "Save that number, in digits and nothing else, in a new file{name}{where}.",
        "I want to keep that count. Put just its digits in a new file{name}{where}.",
        "Write only that figure, in plain digits, to a new file{name}{where}.",
        "Preserve that total as bare digits, in a fresh file{name}{where}.",
        "Please store that number, as digits alone, in a new file{name}{where}.",
        "Could you make a file{name}{where} with only the digits of that count in it?",
    )
    return new_file_request(scene, scene.here, wording.format, str(last.record()["result"]["count"]))


def save_line(scene: FileScene) -> Request | None:
    """Save one of the lines that were just shown."""
    last = scene.just_called("grep", "tail", "sort")
    if last is None:
        return None
    lines = lines_of(last.record()["result"])
    if len(lines) < 2:
        return None
    which, line = scene.draw.choice((("first", lines[0]), ("last", lines[-1])))
    wording = scene.draw.say(
        f"Save the {which} of those lines, and nothing else, in a new file{{name}}{{where}}.",
        f"Copy just the {which} line of that result into a new file{{name}}{{where}}.",
        f"I need the {which} line of that output on its own, in a new file{{name}}{{where}}.",
        f"Set aside only the {which} of those lines, verbatim, in a fresh file{{name}}{{where}}.",
        f"Please write the {which} of those lines, by itself, to a new file{{name}}{{where}}.",
        f"Could you make a file{{name}}{{where}} with only the {which} of those lines in it?",
    )
    return new_file_request(scene, scene.here, wording.format, line)


def overwrite_request(scene: FileScene, text: str, file: File, content: str, gap: Gap | None = None) -> Request:
    calls = file.place.go_and_call("echo", content=content, file_name=file.name)
    answer = written(scene.draw, file.name, content)
    return Request(text, calls, gap=gap, withhold=("echo",), subject=file.path, answer=answer)


def new_file_request(scene: FileScene, place: Place, render: Callable[..., str], content: str) -> Request:
    """The request for a new file with this content. `render(name=..., where=...)` gives its text."""
    name = file_name(scene.draw)
    # Many requests make a file, so without this most gaps would be a new file's name.
    has_gap = scene.level < 2 or scene.draw.chance(0.4)
    return Request(
        render(name=scene.called(name), where=place.where),
        [*place.route, *create_and_write(name, content)],
        gap=gaps.NAME.gap(scene.draw, render(name="", where=place.where), name) if has_gap else None,
        withhold=WRITERS,
        subject=(*place.path, name),
        answer=written(scene.draw, name, content),
    )
