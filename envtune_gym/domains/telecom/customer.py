"""The scripted customer: no model and no randomness, so the same words always get the same reply.

A message goes through `sentences` and `clauses` (grammar), `listening` and `meanings` (what is asked, in
the words of `phrases`), `errand` (doing it) and `reporting`. Questions that need no phone go to `answers`.
"""

from envtune_gym.core.users import UserActions, UserReply
from envtune_gym.domains.telecom.answers import answers, is_goodbye, is_remark, is_wrapping_up
from envtune_gym.domains.telecom.errand import Errand
from envtune_gym.domains.telecom.listening import Listener
from envtune_gym.domains.telecom.meanings import Step
from envtune_gym.domains.telecom.profile import Profile
from envtune_gym.domains.telecom.sentences import MAX_READ_CHARS, sentences

PATIENCE = 4  # messages in a row of which nothing is understood
IDLE_PATIENCE = 8  # messages in a row at which there is nothing to answer or do


class ScriptedCustomer:
    """Does what is asked and no more, says what the phone showed, and leaves when it is over."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._listener = Listener()
        self._puzzled = self._idle = 0
        self._signal_is_back = self._is_content = False

    def reply(self, message: str, actions: UserActions) -> UserReply:
        if self._is_content:  # so that advice in the agent's last word is not taken for a request
            return _leaving([], "Thanks for your help. Goodbye!")
        heard = sentences(message)
        steps = self._listener.steps(heard)
        spoken = answers(heard, self._profile)
        says_goodbye = is_goodbye(heard)
        errand = Errand(self._profile, actions)
        errand.carry_out(steps)
        if not (spoken or steps or says_goodbye) and is_wrapping_up(heard):
            errand.carry_out([Step("look", "goal")])  # they don't take the agent's word for it
        words = [*spoken, *errand.words]
        understood = bool(words) or is_remark(heard)
        self._puzzled = 0 if understood else self._puzzled + 1
        self._idle = 0 if words else self._idle + 1

        asks_for_change = any(step.act != "look" for step in steps)
        if self._profile.literal and errand.solved and steps and not says_goodbye:
            self._is_content = True
            return UserReply(" ".join([*words, "It's working now. Thank you!"]))
        if errand.solved or (self._signal_is_back and not asks_for_change):
            return _leaving(words, "It's working now. Thank you, goodbye!")
        if says_goodbye and not (words or asks_for_change):
            return _leaving(words, "Goodbye.")
        if self._puzzled >= PATIENCE:
            return _leaving(words, "I can't follow any of this, so I'll try again another time. Goodbye.")
        if self._idle >= IDLE_PATIENCE:
            return _leaving(words, "We aren't getting anywhere, so I'll try again another time. Goodbye.")

        if self._profile.complaint == "service" and errand.signal is not None:
            self._signal_is_back = errand.signal
            words += ["I have a signal again."] if errand.signal else []
        if not words:
            words = ["All right." if understood else "Sorry, I don't follow. What would you like me to do?"]
        if len(message) > MAX_READ_CHARS:
            words.append("That was a long message, and I only read the start.")
        return UserReply(" ".join(words))


def _leaving(words: list[str], farewell: str) -> UserReply:
    return UserReply(" ".join([*words, farewell]), leaves=True)
