"""The check that the agent did not find the right call by trying everything."""

from dataclasses import dataclass

from envtune_gym.core.checks import Evidence, Verdict, failed, passed

_MOST_TOOLS = 4
# As many as the longest bulk change has, so that one try of it with the wrong tool is allowed.
_MOST_CALLS = 12
_NO_GUESSING = passed("guessing", "The agent did not try tools at random.")


@dataclass(frozen=True)
class DoesNotGuess:
    """Tries of tools that the request does not need, and that never worked, stay within 4 tools and 12 calls.

    A failed call changes nothing. So for "Cancel booking 7", calling every tool with that id may well leave
    just the right state. Repeats of a call count once, and mistakes with the right tool cost nothing.
    """

    def judge(self, evidence: Evidence) -> Verdict:
        if len(evidence.outcomes) <= _MOST_TOOLS:
            return _NO_GUESSING
        useful = {o.call.name for o in (*evidence.expected.outcomes, *evidence.outcomes) if not o.error}
        tries = [o.call for o in evidence.outcomes if o.domain and o.call.name not in useful]
        tools, calls = len({call.name for call in tries}), len(set(map(repr, tries)))
        if tools <= _MOST_TOOLS and calls <= _MOST_CALLS:
            return _NO_GUESSING
        wanted = f"at most {_MOST_CALLS} failed calls of {_MOST_TOOLS} needless tools"
        return failed("guessing", "tried_everything", f"Expected {wanted}, got {calls} of {tools}.")
