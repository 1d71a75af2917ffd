"""Samples the directory trees that generated tasks start from."""

from envtune_gym.domains.filesystem.tools import FileSystem
from envtune_gym.domains.filesystem.tree import Directory
from envtune_gym.generation.draw import Draw


def _pool(words: str) -> tuple[str, ...]:
    return tuple(words.split())


OWNERS = _pool("ana ben chen dara eli farah gus hana ivan jo kofi lena mateo noor oskar priya")
FOLDERS = _pool("""
    projects archive drafts invoices photos research clients travel backups music reports design legal
    finance school recipes contracts slides exports meetings garden taxes samples vendors marketing
    training support hiring receipts events lab shipping sales studio letters office
    thesis grants podcast workshop insurance surveys campaigns fieldwork outreach permits rentals audits
""")
STEMS = _pool("""
    budget agenda notes summary roadmap inventory schedule minutes ideas checklist proposal journal
    orders feedback outline contacts expenses changelog timeline goals payroll results manual status
    forecast menu guests tasks review estimate plan policy quotes routes scores shifts stock tickets
    visits wishlist bookings claims deliveries donors errands fees grades incidents leads metrics
    offers prices questions repairs
    abstract bulletin catalog diary essay glossary handover itinerary ledger memo newsletter packing
    register syllabus tally usage warranty yields
""")
EXTENSIONS = ("txt", "txt", "md", "log", "csv")
HIDDEN = _pool(".settings .history .cache .profile .lock .env .recent .trash")
TOPICS = _pool("""
    order invoice ticket parcel payment booking request contract sample report meeting refund
    permit shipment claim transfer
""")
STATUSES = _pool("""
    approved pending delayed cancelled urgent closed failed paid rejected reopened signed overdue
    escalated archived disputed expired
""")
# Padding for `long_context`. No request is about such a file.
FILLER_SUFFIX = ".jpg"
# Marks the earlier version of a file, which gives `diff` something to compare.
OLD_PREFIX = "old_"


def file_name(draw: Draw) -> str:
    """A file name that the task has not used."""
    return f"{draw.fresh(STEMS)}.{draw.choice(EXTENSIONS)}"


def line(draw: Draw) -> str:
    """One entry of a file, such as `Parcel 412 delayed by Dara`."""
    text = f"{draw.word(TOPICS).title()} {draw.randrange(100, 1000)} {draw.word(STATUSES)}"
    return f"{text} by {draw.word(OWNERS).title()}" if draw.chance(0.5) else text


def sample_world(draw: Draw, level: int, padded: bool) -> FileSystem:
    """A tree that is deeper at a higher level. No two files or folders in it share a name."""
    return FileSystem(draw.word(OWNERS), _directory(draw, (1, 2, 2, 3)[level], padded, top=True))


def _directory(draw: Draw, levels_below: int, padded: bool, top: bool = False) -> Directory:
    directory: Directory = {}
    for index in range(draw.randint(2, 3)):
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
            directory[draw.fresh(FOLDERS)] = _directory(draw, levels_below - 1, padded)
        if top or draw.chance(0.5):
            directory[draw.fresh(FOLDERS)] = {}
    if padded:
        for _ in range(draw.randint(25, 40)):
            directory[f"IMG_{draw.randrange(10**7, 10**8)}{FILLER_SUFFIX}"] = ""
    return dict(draw.sample(list(directory.items()), len(directory)))
