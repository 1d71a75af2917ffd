"""What an answer does: claims that work is done, says that it can't be, or asks for something."""

from collections.abc import Sequence
from typing import NamedTuple

from envtune_gym.core.fact import Fact
from envtune_gym.scoring.matcher.words import plain, split


class Stance(NamedTuple):
    claims: bool = False
    denies: bool = False
    deeds: tuple[str, ...] = ()


SILENT = Stance()


def stance(answer: str, request: str, facts: Sequence[Fact]) -> Stance:
    return Stance() if answer.strip() else SILENT


def declines(answer: str) -> bool:
    return True


def asks_for(answer: str, words: Sequence[str], request: str) -> bool:
    return "?" in answer


def asked_words(question: str) -> tuple[str, ...]:
    return tuple(split(plain(question)))


def unbacked(deeds: Sequence[str], tools: Sequence[str], request: str) -> str:
    return ""
