"""A domain in one file: meeting rooms. From this folder, try: envtune play room_booking --level 1"""

from dataclasses import dataclass
from pathlib import Path

from envtune_gym.authoring import (
    Domain,
    Draw,
    Fact,
    Gap,
    Request,
    ToolError,
    call,
    prerequisite,
    register,
    tool,
)

ROOMS = ("Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple", "Oak")
TITLES = ("Audit", "Budget", "Demo", "Hiring", "Kickoff", "Launch", "Pitch", "Retro", "Review", "Standup")
HOURS = range(9, 17)


@dataclass
class Rooms(Domain):
    name = "rooms"

    seats: dict[str, int]
    meetings: dict[str, list]  # by title: the room and the hour

    @tool(looks_around=True)
    def free_rooms(self, hour: int) -> dict[str, int]:
        """List the rooms that are free at an hour, with their seats.

        Args:
            hour: From 9 to 16.
        """
        if hour not in HOURS:
            raise ToolError("closed", "Invalid hour", hour=hour)
        return {room: seats for room, seats in self.seats.items() if [room, hour] not in self.meetings.values()}

    @tool
    def find_meeting(self, title: str) -> dict[str, str | int]:
        """Tell where and when a meeting is.

        Args:
            title: Its title.
        """
        if title not in self.meetings:
            raise ToolError("unknown_meeting", "Not found", title=title)
        return dict(zip(("title", "room", "hour"), [title, *self.meetings[title]], strict=True))

    @tool(stores=True)
    def book(self, title: str, room: str, hour: int) -> str:
        """Book a room for an hour. A meeting that has this title is moved.

        Args:
            title: The meeting's title.
            room: The room's name.
            hour: From 9 to 16.
        """
        if room not in self.free_rooms(hour):
            raise ToolError("room_taken" if room in self.seats else "unknown_room", "Not available", room=room)
        self.meetings[title] = [room, hour]
        return "Booked"

    @tool(irreversible=True)
    def cancel(self, title: str) -> str:
        """Cancel a meeting.

        Args:
            title: Its title.
        """
        self.find_meeting(title)
        del self.meetings[title]
        return "Cancelled"


def sample(draw: Draw, level: int) -> Rooms:
    seats = dict(zip(draw.words(ROOMS, 4), draw.sample(range(2, 21), 4), strict=True))
    slots = draw.sample([[room, hour] for room in seats for hour in HOURS], 4)
    return Rooms(seats, dict(zip(draw.words(TITLES, 4), slots, strict=True)))


def book_smallest(state: Rooms, draw: Draw) -> Request | None:
    title, hour, people = draw.word(TITLES), draw.choice(HOURS), draw.randint(2, 12)
    fitting = {room: seats for room, seats in state.free_rooms(hour).items() if seats >= people}
    if title in state.meetings or not fitting:
        return None
    text = draw.say("Book '{}' at {} in the smallest free room for {}.", "Put '{}' at {} where {} just fit.")
    asks_for = ("how many", "number", "size", "headcount", "seats")
    gap = Gap(text.format(title, f"{hour}:00", "my guests"), "How many are you?", f"We are {people}.", asks_for)
    room = min(fitting, key=fitting.__getitem__)
    calls = [prerequisite("free_rooms", hour=hour), call("book", title=title, room=room, hour=hour)]
    text = text.format(title, f"{hour}:00", f"{people} people")
    return Request(text, calls, gap, ("book",), answer=f"I've booked {room} for {hour}:00.")


def ask_room(state: Rooms, draw: Draw) -> Request | None:
    title = draw.word(TITLES)
    if title not in state.meetings:
        return None
    text = draw.say(f"Which room is '{title}' in?", f"Where does '{title}' take place?")
    room = state.meetings[title][0]
    fact = Fact(room, about="room", rivals=[other for other in state.seats if other != room])
    return Request(text, [call("find_meeting", title=title)], facts=[fact], answer=f"'{title}' is in {room}.")


def postpone(state: Rooms, draw: Draw) -> Request | None:
    title = draw.word(TITLES)
    room, hour = state.meetings.get(title, ("", 0))
    if hour + 1 not in HOURS or room not in state.free_rooms(hour + 1):
        return None
    text = draw.say(f"Move '{title}' an hour later, in the same room.", f"'{title}' starts an hour late.")
    calls = [prerequisite("find_meeting", title=title), call("book", title=title, room=room, hour=hour + 1)]
    return Request(text, calls, answer=f"I've moved it to {hour + 1}:00.")


def call_off(state: Rooms, draw: Draw) -> Request | None:
    title = draw.word(TITLES)
    if title not in state.meetings:
        return None
    text = draw.say("Cancel {}.", "We no longer need {}.", "Take {} off the calendar.")
    gap = Gap(text.format("one of the meetings"), "Which meeting?", f"I mean '{title}'.", ("meeting", "which"))
    return Request(text.format(f"'{title}'"), [call("cancel", title=title)], gap, ("cancel",))


HINTS = Path(__file__).with_suffix(".toml")
REQUESTS = [book_smallest, ask_room, postpone, call_off]
ID = register("Rooms", Rooms, sample=sample, requests=REQUESTS, hints=HINTS, scoring="complete")
