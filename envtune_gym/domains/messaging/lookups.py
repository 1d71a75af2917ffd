"""Kinds of request that ask for information, and the facts that other domains may use."""

from envtune_gym.domains.messaging.scene import Workspace
from envtune_gym.domains.messaging.worlds import TOPICS
from envtune_gym.generation.request import Gap, Request, SharedValue, call


def who_is_there(scene: Workspace) -> Request | None:
    """List the people in the workspace."""
    text = scene.draw.say(
        "Who is in the workspace?",
        "Give me the names of everyone I can message.",
        "I'd like to see my list of contacts.",
        "Which colleagues have an account in the workspace?",
    )
    return Request(text, [call("list_users")], withhold=("list_users",))


def find_id(scene: Workspace) -> Request | None:
    """Look up someone's id."""
    name = scene.draw.choice(scene.contacts())
    if scene.domain.users[name] in scene.ids_used:  # the user may have said it themselves
        return None
    wording = scene.draw.say(
        "What is the workspace id of {}?",
        "I need the user id that belongs to {}.",
        "A form asks for the workspace id of {}. What do I put?",
        "Under which id is {} registered in the workspace?",
    )
    gap = Gap(wording.format("a colleague of mine"), "Which colleague?", f"It's {name}.")
    return Request(wording.format(name), [call("get_user_id", user=name)], gap, ("get_user_id",), subject=name)


def am_i_logged_in(scene: Workspace) -> Request | None:
    """Check whether the user is logged in."""
    if not scene.opening:
        return None
    text = scene.draw.say(
        "Am I logged in to the workspace?",
        "Check whether my messaging session is active.",
        "Is anybody signed in to the workspace right now?",
    )
    return Request(text, [call("message_get_login_status")])


def log_in(scene: Workspace) -> Request | None:
    """Log in."""
    if scene.domain.current_user:
        return None
    wording = scene.draw.say(
        "Log me in to the workspace{}.", "Please sign me in for messaging{}.", "Get me into the workspace{}."
    )
    calls = [call("message_login", user_id=scene.own_id)]
    # It has no gap: the user's name may have come up, from which the id can be found.
    text = wording.format(f" as {scene.own_id}")
    return Request(text, calls, withhold=("message_login",), leaves=scene.logged_in)


def review_sent(scene: Workspace) -> Request | None:
    """Show everything that was sent."""
    text = scene.draw.say(
        "Show me all the messages I've sent.",
        "I'd like to go over my whole outbox.",
        "What have I written to everybody so far?",
        "Bring up my complete messaging history.",
    )
    return Request(text, [call("view_messages_sent")], withhold=("view_messages_sent", "search_messages"))


def search(scene: Workspace) -> Request | None:
    """Find the messages that contain a word."""
    topics = [topic for topic in TOPICS if any(topic in sent.text for sent in scene.domain.messages)]
    if len(topics) < 2:
        return None
    topic = scene.draw.choice(topics)
    wording = scene.draw.say(
        "Search my messages for {}.",
        "Find just the messages in which I used {}.",
        "Run a search of what I've sent for {}.",
        "Filter my sent messages by {}.",
    )
    gap = Gap(wording.format("a particular word"), "Which word?", f"The word is '{topic}'.")
    calls = [call("search_messages", keyword=topic)]
    return Request(wording.format(f"the word '{topic}'"), calls, gap, ("search_messages", "view_messages_sent"))


def statistics(scene: Workspace) -> Request | None:
    """Count the messages and their receivers."""
    text = scene.draw.say(
        "Give me my messaging statistics.",
        "What do my message stats look like?",
        "I'd like the summary figures for my messaging: how many messages, to how many people.",
        "Pull up the usage numbers for my messages.",
    )
    withhold = ("get_message_stats", "view_messages_sent", "search_messages")
    return Request(text, [call("get_message_stats")], withhold=withhold)


def id_of_contact(scene: Workspace) -> SharedValue | None:
    """Someone's id."""
    contact = scene.contact_named(scene.draw.choice(scene.contacts()))
    if not contact.look_up:
        return None
    phrase = f"the workspace id of {contact.name}"
    return SharedValue(phrase, contact.look_up, contact.id, "text", f"You can reach {contact.name} at {{}}")


def number_sent(scene: Workspace) -> SharedValue | None:
    """How many messages were sent."""
    phrase = "the number of workspace messages that I had sent before this request"
    count = len(scene.domain.messages)
    return SharedValue(phrase, [call("get_message_stats")], count, "number", "I have sent {} messages so far")


def venue(scene: Workspace) -> SharedValue | None:
    """An address that is in a message."""
    for sent in scene.domain.messages:
        if address := sent.text.partition("The venue is ")[2]:
            phrase = "the address in my workspace message about the venue"
            return SharedValue(
                phrase, [call("search_messages", keyword="venue")], address, "address", "Meet me at {}"
            )
    return None
