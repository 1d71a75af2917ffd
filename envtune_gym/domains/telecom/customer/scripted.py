"""The scripted customer. It uses no model and no randomness, so the same words always get the same reply."""

from copy import copy
from functools import lru_cache

from envtune_gym.core.users import UserActions, UserReply
from envtune_gym.domains.telecom.customer import answers
from envtune_gym.domains.telecom.customer.actions import PhoneSession
from envtune_gym.domains.telecom.customer.parser import parse
from envtune_gym.domains.telecom.customer.profile import Profile
from envtune_gym.domains.telecom.customer.requests import Memory, Step
from envtune_gym.domains.telecom.customer.sentences import MAX_READ_CHARS, sentences

PATIENCE = 4  # messages in a row of which nothing is understood
IDLE_PATIENCE = 8  # messages in a row at which there is nothing to answer or do


@lru_cache(maxsize=2048)  # the rollouts of a group repeat many of their messages
def _understand(message: str, memory: Memory) -> tuple[tuple[Step, ...], Memory, answers.Questions, bool]:
    """The steps asked for, the new memory, the other questions, and whether the agent says goodbye."""
    heard = sentences(message)
    return *parse(heard, memory), answers.questions(heard), answers.is_goodbye(heard)


class ScriptedCustomer:
    """Does what is asked and no more, says what the phone showed, and leaves when it is over."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._memory = Memory()
        self._puzzled = self._idle = 0
        self._signal_is_back = self._is_satisfied = False

    def __deepcopy__(self, memo: object) -> "ScriptedCustomer":
        return copy(self)  # every attribute is immutable

    def reply(self, message: str, actions: UserActions) -> UserReply:
        if self._is_satisfied:  # so that advice in the agent's last word is not taken for a request
            return _leaving([], "Thanks for your help. Goodbye!")
        steps, self._memory, questions, says_goodbye = _understand(message[: MAX_READ_CHARS + 1], self._memory)
        words = questions.answer(self._profile)
        phone = PhoneSession(self._profile, actions)
        phone.carry_out(steps)
        if not (words or steps or says_goodbye) and answers.is_wrapping_up(sentences(message)):
            phone.carry_out([Step("look", "goal")])  # they don't take the agent's word for it
        words += phone.words

        asks_for_change = any(step.act != "look" for step in steps)
        if self._profile.literal and phone.solved and steps and not says_goodbye:
            self._is_satisfied = True
            return UserReply(" ".join([*words, "It's working now. Thank you!"]))
        if phone.solved or (self._signal_is_back and not asks_for_change):
            return _leaving(words, "It's working now. Thank you, goodbye!")
        if says_goodbye and not (words or asks_for_change):
            return _leaving(words, "Goodbye.")

        understood = bool(words) or answers.is_remark(sentences(message))
        self._puzzled = 0 if understood else self._puzzled + 1
        self._idle = 0 if words else self._idle + 1
        if self._puzzled >= PATIENCE:
            return _leaving(words, "I can't follow any of this, so I'll try again another time. Goodbye.")
        if self._idle >= IDLE_PATIENCE:
            return _leaving(words, "We aren't getting anywhere, so I'll try again another time. Goodbye.")

        if self._profile.complaint == "service" and phone.signal is not None:
            self._signal_is_back = phone.signal
            words += ["I have a signal again."] if phone.signal else []
        if not words:
            words = ["All right." if understood else "Sorry, I don't follow. What would you like me to do?"]
        if len(message) > MAX_READ_CHARS:
            words.append("That was a long message, and I only read the start.")
        return UserReply(" ".join(words))


def _leaving(words: list[str], farewell: str) -> UserReply:
    return UserReply(" ".join([*words, farewell]), leaves=True)
