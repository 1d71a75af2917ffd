"""Reading text, TOML and JSON Lines files with helpful errors, and writing files atomically."""

import io
import json
import logging
import os
import re
import shutil
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from envtune_gym.errors import UsageError


def read_text(path: Path) -> str:
    """Read a file however an editor saved it: with a byte order mark, as UTF-16, or with CRLF."""
    try:
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise UsageError(f"Can't read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None


def _read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines of a file that may be too large to hold, read as by `read_text`."""
    try:
        with path.open("rb") as file, io.TextIOWrapper(file, json.detect_encoding(file.peek(4))) as text:
            yield from enumerate(text, 1)
    except OSError as error:
        raise UsageError(f"Can't read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save the file as UTF-8.") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None


def read_versioned(path: Path, kind: str, version: int) -> dict[str, Any]:
    """Read a TOML file that must say `format = version`. `kind` is for the error, such as "hint packs"."""
    data = read_toml(path)
    if type(data.get("format")) is not int or data["format"] != version:
        found = f"has format = {data['format']!r}" if "format" in data else "has no format"
        raise UsageError(f"{path} {found}. This version reads {kind} whose first line is: format = {version}")
    return data


def toml_line(path: Path, key: str) -> int | None:
    """The line that sets a dotted key or opens that table, for error messages: the parser keeps none.

    The entries of an array of tables are numbered from 1, as in `stages.2.name`.
    """
    table = ""
    entries: Counter[str] = Counter()
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if header := re.match(r"\s*\[(\[?)\s*([\w.-]+)\s*\]", line):
            entries[header[2]] += 1
            table = f"{header[2]}.{entries[header[2]]}." if header[1] else f"{header[2]}."
        name = re.match(r"\s*([\w.-]+)\s*=", line)
        if (header and table == f"{key}.") or (name and table + name[1] == key):
            return number
    return None


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a scratch path for a file or folder, which becomes `path` only if the block succeeds."""
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=path.parent))
    try:
        yield scratch / path.name
        os.replace(scratch / path.name, path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def append_jsonl(path: Path, records: Iterable[dict[str, Any]]) -> None:
    """Add lines to a JSON Lines file, in one write."""
    with path.open("a", encoding="utf-8") as file:
        file.write("".join([json.dumps(record) + "\n" for record in records]))


def read_jsonl(path: Path, version: int, advice: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The lines of one of our logs, each with its place for messages. `advice` ends the message of an error.

    A line may be of any format up to `version`.
    """
    for number, line in _read_lines(path):
        if not line.strip():
            continue
        where = f"{path}, line {number}"
        try:
            # Not `from_json`: a log keeps what a model wrote, and that refuses a lone surrogate.
            record = json.loads(line)
        except (ValueError, RecursionError):
            if '{"format"'.startswith(line[:9]) and not line.endswith("\n"):
                logging.getLogger(__name__).warning("%s is cut short, as by a kill, and is left out.", where)
                continue
            raise UsageError(f"{where}: this is not JSON. {advice}") from None
        if not isinstance(record, dict) or record.get("format") not in range(1, version + 1):
            formats = " or ".join(map(str, range(1, version + 1)))
            raise UsageError(f"{where}: this is no record of format {formats}. {advice}")
        yield where, record


def slug(name: str) -> str:
    """A name made safe for a path: "Memory, vector" gives `memory-vector`."""
    return "-".join(re.findall(r"\w+", name.lower()))[:60]
