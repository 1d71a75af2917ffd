"""What a driver may mention at the start, so that a later request can leave it out and still be complete."""

from typing import NamedTuple

from envtune_gym.authoring import Draw
from envtune_gym.domains.vehicle.worlds import CONTAINERS, address, note
from envtune_gym.generation.wording import quoted


class Habits(NamedTuple):
    """Each is 0 or empty unless the driver mentions it.

    Attributes:
        speed: For cruise control, in mph.
        container: Something of theirs that holds `liters` of fuel.
        errand: A place that they often drive to, which is at `address`.
        relative: Someone who lives in `city`.
        note: A line for the car's screen.
    """

    speed: int = 0
    container: str = ""
    liters: int = 0
    errand: str = ""
    address: str = ""
    relative: str = ""
    city: str = ""
    note: str = ""

    def aside(self, draw: Draw) -> str:
        if self.speed:
            habit = f"my usual speed is {self.speed} mph"
        elif self.container:
            habit = f"my {self.container} is filled with {self.liters} liters"
        elif self.errand:
            habit = f"{self.errand} is at {quoted(self.address)}"
        elif self.note:
            habit = f"my note reads {quoted(self.note)}"
        else:
            habit = f"my {self.relative}'s town is {self.city}"
        wording = draw.say("For reference, {}.", "In case it comes up, {}.", "Just so you know, {}.")
        return wording.format(habit)


def sample_errand(draw: Draw) -> str:
    return draw.choice(("my sister's place", "my dentist", "my friend's house", "my accountant"))


def sample_habits(draw: Draw, relatives: dict[str, str]) -> Habits:
    """Just one is set. `relatives` has one for each city."""
    match draw.randrange(5):
        case 0:
            return Habits(speed=draw.randrange(35, 85, 5))
        case 1:
            return Habits(container=draw.word(CONTAINERS), liters=draw.randint(8, 90))
        case 2:
            return Habits(errand=sample_errand(draw), address=address(draw))
        case 3:
            return Habits(note=note(draw))
    city = draw.choice(list(relatives))
    return Habits(relative=relatives[city], city=city)
