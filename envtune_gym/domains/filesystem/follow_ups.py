"""Kinds of request that build on the one just before: on its result, its options or what it made."""

from dataclasses import replace

from envtune_gym.authoring import Request, call
from envtune_gym.domains.filesystem import findings
from envtune_gym.domains.filesystem.changes import deleted, moved, save_new
from envtune_gym.domains.filesystem.gaps import which_file
from envtune_gym.domains.filesystem.lookups import ask_about
from envtune_gym.domains.filesystem.scene import File, FileScene, view


def same_for_another(scene: FileScene) -> Request | None:
    """Ask the same question about another file."""
    last = scene.just_did("wc", "grep", "tail")
    if last is None:
        return None
    tool, options = last.call.name, dict(last.call.arguments)
    del options["file_name"]

    def suits(file: File) -> bool:
        return (
            file.path != scene.subject
            and file.text.count("\n") >= options.get("lines", 1)
            and all(view(file.text, tool, **options).values())
            and scene.telling(file, tool, **options)
        )

    file = scene.file(suits)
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
    gap = which_file(scene.draw, file, wording.format)
    # The request before has used the tool, so it can't be missing.
    return replace(ask_about(scene, file, wording.format(file=file.phrase), gap, tool, **options), withhold=())


def save_count(scene: FileScene) -> Request | None:
    """Save the count that was just given."""
    last = scene.just_did("wc")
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
    return save_new(scene, scene.here, wording.format, str(last.record()["result"]["count"]))


def save_line(scene: FileScene) -> Request | None:
    """Save one of the lines that were just shown."""
    last = scene.just_did("grep", "tail", "sort")
    if last is None:
        return None
    (shown,) = last.record()["result"].values()
    lines = shown.splitlines() if isinstance(shown, str) else shown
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
    return save_new(scene, scene.here, wording.format, line)


def delete_older(scene: FileScene) -> Request | None:
    """Delete the earlier of the two versions that were just compared."""
    last = scene.just_did("diff")
    if last is None or not scene.untouched(scene.here, old := last.call.arguments["file_name1"]):
        return None
    text = scene.draw.say(
        "Delete the old one of those two.",
        "Good, then the old version can go. Please remove it.",
        "Of those two files, keep the current one and get rid of the old one.",
        "That makes the old version obsolete, so erase it.",
        "Please delete the older version now.",
        "Thanks. Could you remove the old file of the two?",
    )
    return Request(text, [call("rm", file_name=old)], withhold=("rm",), answer=deleted(scene.draw, old))


def fill_new_folder(scene: FileScene) -> Request | None:
    """Move a file into the folder that was just created."""
    last = scene.just_did("mkdir")
    if last is None or not scene.here.files:
        return None
    file = scene.loosened(scene.here.file(scene.draw.choice(scene.here.files)))
    folder = last.call.arguments["dir_name"]
    wording = scene.draw.say(
        "Now move {file} into the new folder.",
        "The folder you just made is for {file}. Move it in.",
        "Take {file} and move it to the folder you just created.",
        "Relocate {file} to that brand-new folder.",
        "Please move {file} to that new folder.",
        "Could you move {file} into the folder that you made just now?",
    )
    return Request(
        wording.format(file=file.phrase),
        file.place.then("mv", source=file.name, destination=folder),
        which_file(scene.draw, file, wording.format),
        withhold=("mv", "rm"),
        subject=(*file.place.path, folder, file.name),
        answer=moved(scene.draw, file.name, folder),
    )


def list_there(scene: FileScene) -> Request | None:
    """List the folder that was just entered."""
    if not scene.just_did("cd") or not scene.here.entries:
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
    facts, answer = findings.of_folder(scene, scene.here, hidden)
    text = wording.format(", hidden files included" if hidden else "")
    return Request(text, [call("ls", a=True) if hidden else call("ls")], facts=facts, answer=answer)
