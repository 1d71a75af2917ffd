"""Requests that create a file or a folder, or write to a file.

`withhold` also lists the tools that offer a workaround: `cp` can make a new file too, for example.
"""

from typing import NamedTuple

from envtune_gym.authoring import Call, Request, call, prerequisite
from envtune_gym.domains.filesystem.initial_state import FOLDERS, file_name, line
from envtune_gym.domains.filesystem.requests import gaps
from envtune_gym.domains.filesystem.requests.answers import lines_of, written
from envtune_gym.domains.filesystem.scene import UNITS, File, FileScene, Place, tool_result
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.scene import require

_WRITERS = ("touch", "echo")


class NewFile(NamedTuple):
    """A file that is yet to be made. In an f-string, it is the words after "a file": its name and folder."""

    place: Place
    name: str
    called: Detail

    def __str__(self) -> str:
        return f"{self.called}{self.place.where}"

    def write(self, content: str) -> list[Call]:
        return [prerequisite("touch", file_name=self.name), call("echo", content=content, file_name=self.name)]

    def request(self, scene: FileScene, text: str, content: str) -> Request:
        # Many requests make a file, so without this most gaps would be a new file's name.
        called = self.called if scene.level < 2 or scene.draw.chance(0.4) else None
        calls, answer = [*self.place.route, *self.write(content)], written(scene.draw, self.name, content)
        return scene.ask(text, calls, answer, called, withhold=_WRITERS, subject=(*self.place.path, self.name))


def new_file(scene: FileScene, place: Place) -> NewFile:
    name = file_name(scene.draw)
    return NewFile(place, name, scene.called(name))


def create_folder(scene: FileScene) -> Request:
    """Create a folder."""
    place, name = scene.pick_place(), scene.draw.fresh(FOLDERS)
    called, where = scene.called(name), place.where
    text = scene.say(
        f"create a folder{called}{where}",
        f"I need a new directory{called}{where}.",
        f"I'm starting a new project, so make me a folder{called}{where}.",
        f"set up a new folder{called}{where}",
    )
    answers = (f"I created the folder '{name}'{where}.", f"There is now a folder '{name}'{where}.")
    return scene.ask(text, place.go_and_call("mkdir", dir_name=name), answers, called, withhold=("mkdir", "cp"))


def create_file(scene: FileScene) -> Request:
    """Create an empty file."""
    new = place, name, called = new_file(scene, scene.pick_place())
    text = scene.say(
        f"create an empty file{new}",
        f"I need a blank file{new}, just as a placeholder.",
        f"Start a file{new}. Leave it empty, I'll fill it in later.",
        f"add an empty file{new}",
    )
    calls, made = place.go_and_call("touch", file_name=name), f"empty file '{name}'{place.where}"
    answers = (f"I created the {made}.", f"There is now an {made}.")
    return scene.ask(text, calls, answers, called, withhold=("touch", "cp"), subject=(*place.path, name))


def overwrite_file(scene: FileScene) -> Request:
    """Replace a file's text."""
    # Overwriting what an earlier request wrote would hide an agent's failure to write it.
    file = scene.pick_file(lambda file: not file.text or scene.unchanged(file.place, file.name))
    content = line(scene.draw)
    said = scene.pick(("{}", "my new wording, {}")).format(f"'{content}'")
    new = gaps.CONTENT.detail(said, "my new wording", f"'{content}'")
    text = scene.say(
        f"replace what's in {file} with {new}",
        f"overwrite {file} with {new}",
        f"Everything in {file} is out of date. Wipe it and put in {new}.",
        f"I want to start {file} afresh, with nothing in it but {new}.",
    )
    return overwrite_request(scene, text, file, content, new)


def write_new_file(scene: FileScene) -> Request:
    """Write to a file that has to be created first."""
    new, content = new_file(scene, scene.pick_place()), line(scene.draw)
    text = scene.say(
        f"save '{content}' in a new file{new}",
        f"I need a new file{new} that just says '{content}'.",
        f"Jot down '{content}' in a new file{new}, or I'll forget it.",
        f"make a file{new} with just '{content}' in it",
    )
    return new.request(scene, text, content)


def count_into_new_file(scene: FileScene) -> Request:
    """Save a file's number of lines, words or characters in a new file."""
    file, (mode, unit) = scene.pick_file(lambda file: file.text), scene.pick(list(UNITS.items()))
    new = place, name, called = new_file(scene, file.place)
    text = scene.draw.say(
        f"Count the {unit} in {file}, and save just that number next to it in a new file{called}.",
        f"Next to {file}, I want a new file{called} holding its number of {unit}, in digits and nothing else.",
        f"Work out how many {unit} {file} has, and put only the number beside it in a new file{called}.",
    )
    count = str(tool_result(file.text, "wc", mode=mode)["count"])
    calls = [*place.route, prerequisite("wc", file_name=file.name, mode=mode), *new.write(count)]
    answer = f"The number of {unit} in '{file.name}' is {count}. {written(scene.draw, name, count)}"
    return scene.ask(text, calls, answer, file.which, called, withhold=_WRITERS)


def save_count(scene: FileScene) -> Request:
    """Save the count that was just given."""
    count, new = scene.just_called("wc").record()["result"]["count"], new_file(scene, scene.here)
    text = scene.say(
        f"save that number, just the digits, in a new file{new}",
        f"I want to keep that count. Put it in a new file{new}, digits only.",
        f"Good to know. Note that number down in a new file{new}, with nothing else.",
        f"make a file{new} with only that number in it",
    )
    return new.request(scene, text, str(count))


def save_line(scene: FileScene) -> Request:
    """Save one of the lines that were just shown."""
    lines = lines_of(scene.just_called("grep", "tail", "sort").record()["result"])
    require(len(lines) > 1)
    new, (which, line) = new_file(scene, scene.here), scene.pick((("first", lines[0]), ("last", lines[-1])))
    text = scene.say(
        f"save the {which} of those lines, and nothing else, in a new file{new}",
        f"The {which} of those lines is the one I was after. Copy just that into a new file{new}.",
        f"I need the {which} of those lines on its own, in a new file{new}.",
        f"make a file{new} with only the {which} of those lines in it",
    )
    return new.request(scene, text, line)


def overwrite_request(scene: FileScene, text: str, file: File, content: str, *details: Detail) -> Request:
    calls, answer = file.go_and_call("echo", content=content), written(scene.draw, file.name, content)
    return scene.ask(text, calls, answer, file.which, *details, subject=file.path)
