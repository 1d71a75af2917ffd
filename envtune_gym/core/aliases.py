"""Rewrites the names of tools and parameters in a sentence, and leaves its everyday words alone."""

import re
from collections.abc import Collection, Mapping

_WORD = re.compile(r"(?<![\w{])[A-Za-z_]\w*")  # but not a hint's {fact}
_CODE_LIKE = re.compile(r"_|[a-z][A-Z0-9]|^[b-z]$")
_BEFORE_A_TOOL = re.compile(r"\b(?:use|using|call|calling|run|try|via|tool) $", re.IGNORECASE)
# The letter a is a name in "a + b" and "a times b", and not in "a list".
_AFTER_THE_LETTER_A = re.compile(r" ?[-+*/^<>] |[.,;:)]| [a-z]+ [b-z]\b")


def respell(
    text: str, tools: Mapping[str, str], parameters: Mapping[str, str], surely: Collection[str] = ()
) -> str:
    """The text with the shown name in place of each real one.

    A name that is also a word, such as `find`, counts only if it is written as code or is in `surely`.
    """

    def shown(found: re.Match[str]) -> str:
        word, start, end = found[0], found.start(), found.end()
        if word not in parameters and word not in tools:
            return word
        before, after = text[start - 1 : start], text[end : end + 1]
        if before == "'" != after:  # as the s of "file's"
            return word
        is_code = _CODE_LIKE.search(word) or (before and before == after and before in "`'\"")
        if word in parameters and after != "(":
            is_letter = word == "a" and _AFTER_THE_LETTER_A.match(text, end)
            if is_code or is_letter or after == "=":
                return parameters[word]
        is_tool = is_code or after == "(" or word in surely or _BEFORE_A_TOOL.search(text, 0, start)
        return tools.get(word, word) if is_tool else word

    return _WORD.sub(shown, text)
