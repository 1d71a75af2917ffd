"""Splits text into words, ignoring case, accents, punctuation and Markdown."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

# A dot or an underscore inside a word is part of it, so that `notes.txt` is not found in `old_notes.txt`.
_WORD = re.compile(r"[^\W_]+(?:[._]+[^\W_]+)*")
_BLANKS = bytes(code if chr(code).isalnum() or chr(code) in "._" else 32 for code in range(256))
_LOOSE = re.compile(r"_(?: |(?<= _))")
_LATEX = re.compile(r"\\(?:approx|boxed|times|cdot|text|mathbf|sim)")
_SIGNS = str.maketrans("\u2018\u2019\u201c\u201d\u2212\u2013", "''\"\"--")
# Ends a sentence or a clause that stands on its own.
CLAUSE_END = re.compile(r"[.!?;:](?=\s|$)|\n|\u2014| - |\b(?:but|however|although|though|whereas|while)\b")
NEGATIONS = frozenset(("not", "no", "never", "neither", "nor", "none", "nobody", "nothing", "without"))
DOUBTS = frozenset(("maybe", "perhaps", "possibly", "probably", "guess", "unsure"))
# An answer with none of these neither denies nor doubts what it names.
CAUTION = NEGATIONS | DOUBTS | {"or", "either", "instead", "rather"}
_FILLERS = """
    a an the is are was were be been it its this that these those i me my you your we us they them their he she
    his her of in on at to for from with by as and or so too also now then just please well
"""
FILLERS = frozenset(_FILLERS.split())


def either(words: str) -> str:
    """A pattern for any of these words."""
    return f"(?:{'|'.join(words.split())})"


def plain(text: str) -> str:
    """Lower-case the text, drop accents and LaTeX, straighten quotes, and expand "n't" to " not"."""
    text = text.lower()
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text.translate(_SIGNS))
        text = "".join([sign for sign in text if not unicodedata.combining(sign)])
    if "n't" in text:
        text = text.replace("can't", "can not").replace("won't", "will not").replace("n't", " not")
    if "\\" in text or "{" in text:  # JSON's line breaks, LaTeX, and Markdown's escapes
        text = _LATEX.sub(" ", text.replace("{,}", ",")).replace("\\n", "\n").replace("\\", "")
    if "usd" in text:
        text = text.replace("usd", "usd ")
    return text.replace("cannot", "can not")


def split(plain_text: str) -> list[str]:
    if plain_text.isascii():  # several times as fast as the pattern, unless a dot or an underscore is loose
        text = f" {plain_text} ".encode().translate(_BLANKS).decode().replace(". ", " ")
        if " ." not in text and ". " not in text and ("_" not in text or not _LOOSE.search(text)):
            return text.split()
    return _WORD.findall(plain_text)


def spaced(words: list[str]) -> str:
    """Join words and surround them with spaces, so that `in` finds only whole words."""
    return f" {' '.join(words)} "


def phrase(text: str) -> str:
    return spaced(split(plain(text)))


# For a task's own texts, which are met again in every episode of it.
known_phrase = lru_cache(maxsize=8192)(phrase)


def stem(word: str) -> str:
    """A crude stem, the same for "file", "files" and "filed"."""
    for ending in ("ies", "ing", "ed", "es", "s", "e", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            return word[: -len(ending)]
    return word


def leaves(value: Any) -> Iterator[Any]:
    """The numbers, texts and truth values in a JSON value."""
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    elif value is not None:
        yield value
