"""A domain of five plain functions. From this folder, try: envtune play mycal --level 1"""

from envtune_gym.authoring import Fact, Gap, Request, call, prerequisite, register, tool

Calendar = dict[str, int]  # each event's hour, by its title
TITLES = ("Audit", "Budget", "Demo", "Hiring", "Kickoff", "Launch", "Pitch", "Retro", "Review", "Standup")


def list_events(calendar: Calendar) -> Calendar:
    """List every event, with its hour."""
    return calendar


def get_hour(calendar: Calendar, title: str) -> dict[str, int]:
    """Tell at what hour an event starts."""
    return {"hour": calendar[title]}


def add_event(calendar: Calendar, title: str, hour: int) -> None:
    """Add an event at a free hour, from 0 to 23."""
    if title in calendar or hour not in set(range(24)) - set(calendar.values()):
        raise ValueError("The title or the hour is not available")
    calendar[title] = hour


def move_event(calendar: Calendar, title: str, hour: int) -> None:
    """Move an event to a free hour."""
    del calendar[title]
    add_event(calendar, title, hour)


@tool(irreversible=True)
def cancel_event(calendar: Calendar, title: str) -> None:
    """Cancel an event, and tell its guests."""
    del calendar[title]


def sample(draw, level):
    return dict(zip(draw.words(TITLES, 5), draw.sample(range(7, 20), 5), strict=True))


def ask_hour(calendar, draw):
    title = draw.choice(list(calendar))
    text = draw.say("When is {}?", "At what hour does {} start?", "Remind me of the time of {}.")
    gap = Gap(text.format("that event"), "Which event?", f"I mean {title}.", ("event", "title", "which"))
    facts = [Fact(calendar[title], about="hour", sources=call("list_events"))]
    return Request(text.format(title), [call("get_hour", title=title)], gap, facts=facts)


def postpone(calendar, draw):
    title, hours = draw.choice(list(calendar)), draw.randint(2, 4)
    if (hour := calendar[title] + hours) > 23 or hour in calendar.values():
        return None
    text = draw.say("Move {} {} later.", "Postpone {} by {}.", "{} has to start {} later.")
    gap = Gap(text.format(title, "a bit"), "By how many hours?", f"By {hours}.", ("how many", "how much"))
    calls = [prerequisite("get_hour", title=title), call("move_event", title=title, hour=hour)]
    return Request(text.format(title, f"{hours} hours"), calls, gap, withhold=("move_event", "add_event"))


def cancel(calendar, draw):
    if len(calendar) < 3:
        return None
    title, text = draw.choice(list(calendar)), draw.say("Cancel {}.", "{} is off.", "Call off {}, please.")
    return Request(text.format(title), [call("cancel_event", title=title)], withhold=("cancel_event",))


ID = register(
    "MyCal",
    Calendar,
    tools=[list_events, get_hour, add_event, move_event, cancel_event],
    errors={KeyError: "no_event", ValueError: "taken"},
    hints={"no_event": "No event is called {detail}.", "taken": "Titles and hours can't be used twice."},
    sample=sample,
    requests=[ask_hour, postpone, cancel],
    scoring="complete",
)
