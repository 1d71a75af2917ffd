"""The tasks of `EnvTune/Telecom-v0`. A task's id holds all that is needed to make it again."""

import re
from dataclasses import dataclass
from functools import lru_cache

from envtune_gym.core.call import Call
from envtune_gym.core.task import Rules, Task
from envtune_gym.domains.telecom.carrier import TRANSFER
from envtune_gym.domains.telecom.checks import complete
from envtune_gym.domains.telecom.checks.strict import Case, Resolved, ShareCleared
from envtune_gym.domains.telecom.customer.profile import Profile
from envtune_gym.domains.telecom.dialogue import support_task
from envtune_gym.domains.telecom.generation import sampling, texts
from envtune_gym.domains.telecom.generation.solution import Move, solve
from envtune_gym.domains.telecom.tools import PHONE_TOOLS, RecordingTelecom, Telecom
from envtune_gym.errors import UsageError, check_choice
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.generator import LEVEL_0_TOOLS, SPLITS, split_of
from envtune_gym.models.chat_models import Player, read_player
from envtune_gym.scoring.complete import SCORINGS

_ID = re.compile(rf"Telecom/({'|'.join(SPLITS)})/L([0-3])/(?:0|[1-9][0-9]*)")
_SWITCHES = ("toggle_airplane_mode", "toggle_data", "toggle_data_saver_mode", "toggle_wifi_calling")
_CARRIER_TOOLS = (
    "get_customer_by_phone",
    "get_details_by_id",
    "get_data_usage",
    "enable_roaming",
    "refuel_data",
)


@dataclass
class TelecomTasks:
    """The unlimited cases of one split and level."""

    split: str = "train"
    level: int = 2
    user: object = "scripted"
    scoring: str = "strict"

    def __post_init__(self) -> None:
        check_choice("split", self.split, SPLITS)
        check_choice("level", self.level, range(4))
        check_choice("scoring", self.scoring, SCORINGS)
        self._player = read_player(self.user)

    @property
    def task_ids(self) -> None:
        return None

    def task_id(self, number: int) -> str:
        return f"Telecom/{self.split}/L{self.level}/{number:d}"

    def load(self, task_id: str) -> Task:
        match = _ID.fullmatch(task_id)
        if match is None:
            fix = "Use an id that info['task_id'] gave, such as 'Telecom/train/L2/0'."
            raise UsageError(f"There is no task {task_id!r} here. {fix}")
        make = _cached if isinstance(self._player, str) else _generate  # a model may not be hashable
        return make(task_id, match[1], int(match[2]), self._player, self.scoring == "complete")


def _generate(task_id: str, split: str, level: int, player: Player, is_complete: bool) -> Task:
    """`is_complete` selects the cases and checks of `scoring="complete"`."""
    draw, solo = Draw(task_id, test=split == "test"), player == "none"
    complaint, chosen, wish = (sampling.complete_scenario if is_complete else sampling.strict_scenario)(
        draw, level
    )
    symptom = ""
    while not symptom or split_of(symptom) != split:
        state, extra_gb = sampling.sample_state(draw), draw.choice((0.5, 1.0, 1.5, 2.0))
        sampling.set_up(draw, state, complaint, chosen, level, extra_gb)
        name, number = state.customer["full_name"], state.phone.number
        location = f"abroad in {draw.word(texts.COUNTRIES)}" if state.phone.abroad else "at home"
        symptom = texts.symptom(draw, complaint, name, number, location, wish)
    if is_complete:
        sampling.add_distractors(draw, state, wish)
        state = RecordingTelecom(**vars(state))
    born = state.customer["date_of_birth"]
    profile = Profile(name, number, born, location, extra_gb, complaint, symptom, wish, literal=is_complete)
    case = Case.of(state, complaint, extra_gb, protects_settings=True, wish=wish)
    moves = solve(state, case, profile, brief=level == 0)
    tools = Telecom.tools if level else _level_0_tools(moves, solo, draw)
    return support_task(
        task_id,
        state,
        profile=profile,
        briefing=texts.briefing(profile, solo),
        player=player,
        moves=moves,
        closing=texts.closing(draw, case, fixes_the_rest=is_complete),
        checks=complete.checks(case) if is_complete else (Resolved(case),),
        progress=complete.CarefulProgress(case) if is_complete else ShareCleared(case, (Resolved(case),)),
        tools=tools,
        rules=Rules(judges_whole_turn=is_complete),
    )


_cached = lru_cache(maxsize=256)(_generate)


def _level_0_tools(moves: list[Move], solo: bool, draw: Draw) -> list[str]:
    """The six tools of a level-0 task."""
    if not solo:
        return [*_CARRIER_TOOLS, TRANSFER]
    needed = list(dict.fromkeys(move.name for move in moves if isinstance(move, Call)))
    # A switch that has to be left alone, or flipping them all would pass.
    needed.append(draw.choice([name for name in _SWITCHES if name not in needed]))
    others = [name for name in PHONE_TOOLS if name not in needed]
    return [*needed, *draw.sample(others, LEVEL_0_TOOLS - len(needed))]
