"""For `Mixed`: values that the files give another domain, and requests that use another domain's value."""

from collections.abc import Callable

from envtune_gym.authoring import Request, SharedValue
from envtune_gym.domains.filesystem.initial_state import ADDRESS_LABEL, AMOUNT_LABEL
from envtune_gym.domains.filesystem.requests.reading import file_question
from envtune_gym.domains.filesystem.requests.writing import new_file, overwrite_request
from envtune_gym.domains.filesystem.scene import UNITS, File, FileScene, tool_result
from envtune_gym.generation.scene import require


def length_of_file(scene: FileScene) -> SharedValue:
    """A file's number of lines, words or characters."""
    file, (mode, unit) = _named_file(scene, lambda file: "\n" in file.text), scene.pick(list(UNITS.items()))
    phrase, count = f"the number of {unit} in {file}", tool_result(file.text, "wc", mode=mode)["count"]
    return SharedValue(phrase, file.go_and_call("wc", mode=mode), count, "number", f"The file has {{}} {unit}")


def last_line(scene: FileScene) -> SharedValue:
    """A file's last line."""
    file = _named_file(scene, lambda file: "\n" in file.text)
    calls, line = file.go_and_call("cat"), file.text.splitlines()[-1]
    return SharedValue(f"the last line of {file}", calls, line, "text", "Latest entry: {}")


def amount_due(scene: FileScene) -> SharedValue:
    """A sum of money that is noted in a file."""
    file = _named_file(scene, lambda file: file.text.startswith(AMOUNT_LABEL))
    phrase, amount = f"the amount due according to {file}", float(file.text.removeprefix(AMOUNT_LABEL))
    return SharedValue(phrase, file.go_and_call("cat"), amount, "dollars", "We owe {} dollars")


def address(scene: FileScene) -> SharedValue:
    """An address that is noted in a file."""
    file = _named_file(scene, lambda file: file.text.startswith(ADDRESS_LABEL))
    calls, place = file.go_and_call("cat"), file.text.removeprefix(ADDRESS_LABEL)
    return SharedValue(f"the address given in {file}", calls, place, "address", "The place to go is {}")


def save_report(scene: FileScene, shared: SharedValue) -> Request:
    """Save the value in a new file."""
    new, value = new_file(scene, scene.pick_place()), shared.alone(scene.draw)
    text = scene.say(
        f"make a new file{new} with {value}",
        f"For my records, I need a new file{new}. It should hold {value}.",
        f"start a file{new} holding {value}",
    )
    return new.request(scene, text, shared.text)


def overwrite_with_value(scene: FileScene, shared: SharedValue) -> Request:
    """Replace a file's text with the value."""
    file = _named_file(scene, lambda file: scene.unchanged(file.place, file.name))
    value = shared.alone(scene.draw)
    text = scene.say(
        f"overwrite {file} with {value}",
        f"What's in {file} is out of date. Replace it with {value}.",
        f"swap everything in {file} for {value}",
    )
    return overwrite_request(scene, text, file, shared.text)


def that_many_lines(scene: FileScene, shared: SharedValue) -> Request:
    """Show as many lines from the end of a file as the value says."""
    require(shared.kind == "number" and shared.text.isdigit() and int(shared.text) > 1)
    count = int(shared.text)
    file = _named_file(
        scene,
        lambda file: file.text.count("\n") >= count and scene.has_unique_result(file, "tail", lines=count),
    )
    text = scene.draw.say(
        f"Show me the last lines of {file}, as many as {shared.phrase}.",
        f"Take {shared.phrase}, and give me that many lines from the end of {file}.",
        f"Whatever {shared.phrase} is, I want to see that many lines from the bottom of {file}.",
    )
    return file_question(scene, text, file, "tail", lines=count)


def _named_file(scene: FileScene, suits: Callable[[File], object]) -> File:
    """A file that the user refers to by its name and folder."""
    file = scene.pick_file(suits, by_name=True)
    return file._replace(phrase=f"the file '{file.name}'{file.place.where}")
