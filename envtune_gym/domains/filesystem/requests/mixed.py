"""For `Mixed`: values that the files give another domain, and requests that use another domain's value."""

from collections.abc import Callable
from functools import partial

from envtune_gym.authoring import Request, SharedValue
from envtune_gym.domains.filesystem.initial_state import ADDRESS_LABEL, AMOUNT_LABEL
from envtune_gym.domains.filesystem.requests.reading import file_question
from envtune_gym.domains.filesystem.requests.writing import new_file_request, overwrite_request
from envtune_gym.domains.filesystem.scene import UNITS, File, FileScene, tool_result


def length_of_file(scene: FileScene) -> SharedValue | None:
    """A file's number of lines, words or characters."""
    file = _named_file(scene, lambda file: "\n" in file.text)
    if file is None:
        return None
    mode, unit = scene.draw.choice(list(UNITS.items()))
    phrase, count = f"the number of {unit} in {file.phrase}", tool_result(file.text, "wc", mode=mode)["count"]
    return SharedValue(phrase, file.go_and_call("wc", mode=mode), count, "number", f"The file has {{}} {unit}")


def last_line(scene: FileScene) -> SharedValue | None:
    """A file's last line."""
    file = _named_file(scene, lambda file: "\n" in file.text)
    if file is None:
        return None
    calls, line = file.go_and_call("cat"), file.text.splitlines()[-1]
    return SharedValue(f"the last line of {file.phrase}", calls, line, "text", "Latest entry: {}")


def amount_due(scene: FileScene) -> SharedValue | None:
    """A sum of money that is noted in a file."""
    file = _named_file(scene, lambda file: file.text.startswith(AMOUNT_LABEL))
    if file is None:
        return None
    phrase, amount = f"the amount due according to {file.phrase}", float(file.text.removeprefix(AMOUNT_LABEL))
    return SharedValue(phrase, file.go_and_call("cat"), amount, "dollars", "We owe {} dollars")


def address(scene: FileScene) -> SharedValue | None:
    """An address that is noted in a file."""
    file = _named_file(scene, lambda file: file.text.startswith(ADDRESS_LABEL))
    if file is None:
        return None
    calls, place = file.go_and_call("cat"), file.text.removeprefix(ADDRESS_LABEL)
    return SharedValue(f"the address given in {file.phrase}", calls, place, "address", "The place to go is {}")


def save_report(scene: FileScene, shared: SharedValue) -> Request | None:
    """Save a sentence with the value in a new file."""
    place = scene.any_place()
    dictated, content = shared.message(scene.draw)
    wording = scene.draw.say(
        "Create a file{name}{where} that says {text}.",
        "I need a new file{name}{where} holding just {text}.",
        "Start a file{name}{where} with the text {text}.",
        "For my records, a fresh file{name}{where} should read {text}.",
        "Please write {text} to a new file{name}{where}.",
        "Could you make a file{name}{where} that reads {text}?",
    )
    return new_file_request(scene, place, partial(wording.format, text=dictated), content)


def overwrite_with_value(scene: FileScene, shared: SharedValue) -> Request | None:
    """Replace a file's text with the value."""
    file = _named_file(scene, lambda file: scene.unchanged(file.place, file.name))
    if file is None:
        return None
    wording = scene.draw.say(
        "Replace the contents of {file} with {value}, and nothing else.",
        "Overwrite {file} so that it holds only {value}.",
        "All I want in {file} is {value}, in place of what it has now.",
        "From now on {file} should contain nothing but {value}.",
        "Please write just {value} to {file}, replacing what is there.",
        "Could you swap everything in {file} for {value}?",
    )
    return overwrite_request(scene, wording.format(file=file.phrase, value=shared.exactly), file, shared.text)


def that_many_lines(scene: FileScene, shared: SharedValue) -> Request | None:
    """Show as many lines from the end of a file as the value says."""
    if shared.kind != "number" or not shared.text.isdigit() or (count := int(shared.text)) < 2:
        return None
    file = _named_file(
        scene,
        lambda file: file.text.count("\n") >= count and scene.has_unique_result(file, "tail", lines=count),
    )
    if file is None:
        return None
    text = scene.draw.say(
        f"Show me the last lines of {file.phrase}, as many as {shared.phrase}.",
        f"Take {shared.phrase}, and give me that many lines from the end of {file.phrase}.",
        f"I want the final N lines of {file.phrase}, where N is {shared.phrase}.",
    )
    return file_question(scene, file, text, None, "tail", lines=count)


def _named_file(scene: FileScene, suits: Callable[[File], object]) -> File | None:
    """A file that the user refers to by its name and folder."""
    file = scene.pick_file(suits, by_name=True)
    return file._replace(phrase=f"the file '{file.name}'{file.place.where}") if file else None
