"""Where BFCL's data or simulators need ours to behave differently."""

from typing import Any

from envtune_gym.domains.messaging.tools import Messaging
from envtune_gym.domains.trading.tools import Trading
from envtune_gym.domains.vehicle.tools import Vehicle


class BFCLMessaging(Messaging):
    def validate(self) -> None:
        """Some initial states log in a user who does not exist. That must not stop `from_own_state`."""


class BFCLTrading(Trading):
    def validate(self) -> None:
        """Some initial states have incomplete orders, on which our validation would crash."""


class BFCLVehicle(Vehicle):
    def adjustClimateControl(
        self, temperature: float, unit: str = "celsius", *args: Any, **kwargs: Any
    ) -> dict[str, Any]:
        """Upstream reads every unit as Celsius, except the exact spelling "fahrenheit"."""
        unit = unit if unit == "fahrenheit" else "celsius"
        return super().adjustClimateControl(temperature, unit, *args, **kwargs)
