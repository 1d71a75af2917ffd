"""A service in the course of a generated conversation."""

from collections.abc import Sequence

from envtune_gym.authoring import Outcome, Scene, TaskSetup
from envtune_gym.core.text import from_json
from envtune_gym.domains.services.initial_state import sample_state
from envtune_gym.domains.services.service import Service
from envtune_gym.domains.services.state import Record, ServiceState, records_in


class ServiceScene(Scene[ServiceState]):
    """A request's subject maps each table to the one record of it that the request was about.

    Attributes:
        seen: By id, each record as the reference calls last showed it.
        may_ask: The next request may be one that changes nothing. From level 1 on, some request has to be a
            change, or under `strict` an agent could pass the whole task by listing everything.
        just_called: The tools that the request before took.
    """

    def __init__(self, service: Service, domain: type[ServiceState], setup: TaskSetup) -> None:
        self.service, self._domain = service, domain
        super().__init__(setup)
        self.seen: dict[str, Record] = {}
        self.may_ask = self.level != 1
        self.just_called: set[str] = set()

    def sample(self) -> ServiceState:
        return sample_state(self.service, self._domain, self.draw)

    def say(self, *wordings: str) -> str:
        """A service that is held out whole has no need to hold out wordings too."""
        return self.draw.choice(wordings) if self.service.held_out else self.draw.say(*wordings)

    def note(self, outcomes: Sequence[Outcome]) -> None:
        for outcome in outcomes:
            self.seen.update({str(row["id"]): row for row in records_in(from_json(outcome.text))})
        self.just_called = {outcome.call.name for outcome in outcomes}
        actions = (self.service.actions.get(outcome.call.name) for outcome in outcomes)
        self.may_ask = any(action and action.changes for action in actions) or not outcomes
