"""Samples the directory tree that a task starts from."""

from envtune_gym.authoring import Draw
from envtune_gym.domains.filesystem.tools import FileSystem
from envtune_gym.domains.filesystem.tree import Directory
from envtune_gym.generation.draw import pool
from envtune_gym.generation.people import FIRST_NAMES, LAST_NAMES, Person
from envtune_gym.generation.wording import WORKDAYS

FOLDERS = pool("""
    projects archive drafts invoices photos research clients travel backups music reports design legal
    finance school recipes contracts slides exports meetings garden taxes samples vendors marketing
    training support hiring receipts events lab shipping sales studio letters office
    thesis grants podcast workshop insurance surveys campaigns fieldwork outreach permits rentals audits
""")
STEMS = pool("""
    budget agenda notes summary roadmap inventory schedule minutes ideas checklist proposal journal
    orders feedback outline contacts expenses changelog timeline goals payroll results manual status
    forecast menu guests tasks review estimate plan policy quotes routes scores shifts stock tickets
    visits wishlist bookings claims deliveries donors errands fees grades incidents leads metrics
    offers prices questions repairs
    abstract bulletin catalog diary essay glossary handover itinerary ledger memo newsletter packing
    register syllabus tally usage warranty yields
""")
EXTENSIONS = ("txt", "txt", "md", "log", "csv")
HIDDEN = pool(".settings .history .cache .profile .lock .env .recent .trash")
TOPICS = pool("""
    order invoice ticket parcel payment booking request contract sample report meeting refund
    permit shipment claim transfer
""")
STATUSES = pool("""
    approved pending delayed cancelled urgent closed failed paid rejected reopened signed overdue
    escalated archived disputed expired
""")
# Padding for `long_context`. No request is about such a file.
PADDING_SUFFIX = ".jpg"
# Marks the earlier version of a file, which gives `diff` something to compare.
OLD_PREFIX = "old_"
# Prefixes of the one-line files that hold a value for another domain in `Mixed`.
AMOUNT_LABEL = "Amount due: $"
ADDRESS_LABEL = "Address: "
_TOWNS = pool("Ashford Brookvale Cedarholm Dunmere Eastwick Fernhill Glenrock Highmoor")


def file_name(draw: Draw) -> str:
    """A file name that the task has not used."""
    return f"{draw.fresh(STEMS)}.{draw.choice(EXTENSIONS)}"


def record(draw: Draw) -> str:
    """The subject of one line of a file, such as `Parcel 412`."""
    return f"{draw.word(TOPICS).title()} {draw.randrange(100, 1000)}"


def line(draw: Draw) -> str:
    """One line of a file, such as `Parcel 412 delayed by Dara`."""
    text = f"{record(draw)} {draw.word(STATUSES)}"
    return f"{text} by {draw.word(FIRST_NAMES)}" if draw.chance(0.5) else text


def remark(draw: Draw) -> str:
    """A circumstance that suits any request, and asks for nothing."""
    name, day = draw.word(FIRST_NAMES), draw.choice(WORKDAYS)
    return draw.say(
        f"I'm getting these files in order before {name} takes over on {day}.",
        "I'd do it myself, but I'm useless with a terminal.",
        f"{name} set these folders up, and I'm still finding my way around.",
        f"The auditors come on {day}, so I'm going through my files.",
        f"I'm sorting my files out because I get a new laptop on {day}.",
        f"I promised {name} I'd have these folders under control by {day}.",
    )


def sample_state(draw: Draw, user: Person, level: int, padded: bool) -> FileSystem:
    """A tree that is deeper at a higher level. No two files or folders in it share a name."""
    # A folder with one file lets a request say just "the file".
    root = _directory(draw, (1, 2, 2, 3)[level], padded, 1 if level > 1 else 2, top=True)
    if level:
        folders = [root, *(node for node in root.values() if isinstance(node, dict) and node)]
        amount = f"{AMOUNT_LABEL}{draw.randint(20, 900)}.{draw.randrange(100):02d}"
        address = f"{ADDRESS_LABEL}{draw.randint(2, 980)} {draw.word(LAST_NAMES)} Avenue, {draw.word(_TOWNS)}"
        for note in (amount, address):
            if draw.chance(0.5):
                draw.choice(folders)[file_name(draw)] = note
    return FileSystem(user.first_name.lower(), root)


def _directory(draw: Draw, levels_below: int, padded: bool, min_files: int, top: bool = False) -> Directory:
    """A random directory. If it is not the top one, it may have as few as `min_files` files."""
    directory: Directory = {}
    for index in range(draw.randint(2 if top else min_files, 3)):
        lines = [line(draw) for _ in range(draw.randint(60, 120) if padded else draw.randint(4, 14))]
        name = file_name(draw)
        directory[name] = "\n".join(lines)
        if index == 0 and (top or draw.chance(0.3)):
            lines[draw.randrange(len(lines))] = line(draw)
            directory[OLD_PREFIX + name] = "\n".join(lines)
    if draw.chance(0.3):
        directory[draw.fresh(HIDDEN)] = line(draw)
    if levels_below:
        for _ in range(2 if top else draw.randint(0, 1)):
            directory[draw.fresh(FOLDERS)] = _directory(draw, levels_below - 1, padded, min_files)
        if top or draw.chance(0.5):
            directory[draw.fresh(FOLDERS)] = {}
    if padded:
        for _ in range(draw.randint(25, 40)):
            directory[f"IMG_{draw.randrange(10**7, 10**8)}{PADDING_SUFFIX}"] = ""
    return dict(draw.sample(list(directory.items()), len(directory)))


def record_in(draw: Draw, text: str) -> str:
    """The `record` of a random line of this text."""
    return " ".join(draw.choice(text.splitlines()).split()[:2])
