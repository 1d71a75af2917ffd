"""The tasks of `EnvTune/Telecom-v0`. A task's id holds all that is needed to make it again."""

import re
from dataclasses import dataclass
from functools import lru_cache

from envtune_gym.core.call import Call
from envtune_gym.core.task import Rules, Task
from envtune_gym.domains.telecom import complete, wordings, worlds
from envtune_gym.domains.telecom.carrier import TRANSFER
from envtune_gym.domains.telecom.desk import support_task
from envtune_gym.domains.telecom.judging import Case, Resolved, ShareCleared
from envtune_gym.domains.telecom.profile import Profile
from envtune_gym.domains.telecom.solution import Move, solve
from envtune_gym.domains.telecom.tools import PHONE_TOOLS, NotingTelecom, Telecom
from envtune_gym.errors import UsageError, check_choice
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.generator import LEVEL_0_TOOLS, SPLITS, split_of
from envtune_gym.models.chat_models import Player, read_player
from envtune_gym.scoring.complete import SCORINGS

_ID = re.compile(rf"Telecom/({'|'.join(SPLITS)})/L([0-3])/(?:0|[1-9][0-9]*)")
_SWITCHES = ("toggle_airplane_mode", "toggle_data", "toggle_data_saver_mode", "toggle_wifi_calling")
_DESK_TOOLS = ("get_customer_by_phone", "get_details_by_id", "get_data_usage", "enable_roaming", "refuel_data")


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
        make = _remembered if isinstance(self._player, str) else _generate  # a model may not be hashable
        return make(task_id, match[1], int(match[2]), self._player, self.scoring == "complete")


def _generate(task_id: str, split: str, level: int, player: Player, whole: bool) -> Task:
    """With `whole`, the case and its checks are those of `complete`."""
    draw, solo = Draw(task_id, test=split == "test"), player == "none"
    complaint, chosen, wish = (worlds.tricky_plot if whole else worlds.plain_plot)(draw, level)
    symptom = ""
    while not symptom or split_of(symptom) != split:
        state, extra_gb = worlds.sample_state(draw), draw.choice((0.5, 1.0, 1.5, 2.0))
        worlds.set_up(draw, state, complaint, chosen, level, extra_gb)
        name, number = state.customer["full_name"], state.phone.number
        location = f"abroad in {draw.word(wordings.COUNTRIES)}" if state.phone.abroad else "at home"
        symptom = wordings.symptom(draw, complaint, name, number, location, wish)
    if whole:
        worlds.add_false_leads(draw, state, wish)
        state = NotingTelecom(**vars(state))
    born = state.customer["date_of_birth"]
    profile = Profile(name, number, born, location, extra_gb, complaint, symptom, wish, literal=whole)
    case = Case.of(state, complaint, extra_gb, protects_settings=True, wish=wish)
    moves = solve(state, case, profile, brief=level == 0)
    tools = Telecom.tools if level else _kit(moves, solo, draw)
    return support_task(
        task_id,
        state,
        profile=profile,
        briefing=wordings.briefing(profile, solo),
        player=player,
        moves=moves,
        closing=wordings.closing(draw, case, fixes_the_rest=whole),
        checks=complete.checks(case) if whole else (Resolved(case),),
        progress=complete.CarefulProgress(case) if whole else ShareCleared(case, (Resolved(case),)),
        tools=tools,
        rules=Rules(judges_whole_turn=whole),
    )


_remembered = lru_cache(maxsize=256)(_generate)


def _kit(moves: list[Move], solo: bool, draw: Draw) -> list[str]:
    """The six tools of a level-0 task."""
    if not solo:
        return [*_DESK_TOOLS, TRANSFER]
    needed = list(dict.fromkeys(move.name for move in moves if isinstance(move, Call)))
    # A switch that has to be left alone, or flipping them all would pass.
    needed.append(draw.choice([name for name in _SWITCHES if name not in needed]))
    others = [name for name in PHONE_TOOLS if name not in needed]
    return [*needed, *draw.sample(others, LEVEL_0_TOOLS - len(needed))]
