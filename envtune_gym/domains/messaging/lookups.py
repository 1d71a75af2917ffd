"""Kinds of request that ask for information, and the facts that other domains may use."""

from collections.abc import Iterable

from envtune_gym.authoring import Fact, Gap, Request, SharedValue, call
from envtune_gym.domains.messaging.scene import MessagingScene
from envtune_gym.domains.messaging.tools import Sent
from envtune_gym.domains.messaging.worlds import TOPICS
from envtune_gym.generation.wording import listing, quoted

# With more messages than this, a good answer would sum them up and not quote them.
_MOST_QUOTED = 15
_READERS = ("view_messages_sent", "search_messages")
_KEYWORD = ("word", "keyword", "term", "phrase", "text", "topic", "query", "search for", "look for", "filter")


def who_is_there(scene: MessagingScene) -> Request | None:
    """List the people in the workspace."""
    text = scene.draw.say(
        "Who is in the workspace?",
        "Give me the names of everyone I can message.",
        "I'd like to see my list of contacts.",
        "Which colleagues have an account in the workspace?",
        "Please list all the people in the workspace.",
        "Who are the users of the workspace? Name them all.",
    )
    answer = scene.draw.choice(("The workspace has {}.", "These people are in the workspace: {}."))
    return Request(
        text,
        [call("list_users")],
        withhold=("list_users",),
        facts=[Fact(tuple(scene.contacts()))],  # the user's own name may go unsaid
        answer=answer.format(listing(list(scene.state.users))),
    )


def find_id(scene: MessagingScene) -> Request | None:
    """Look up someone's id."""
    unknown = [name for name in scene.contacts() if not scene.came_up(name)]
    if not unknown:
        return None
    name, users = scene.draw.choice(unknown), scene.state.users
    wording = scene.draw.say(
        "What is the workspace id of {to}?",
        "I need the user id that belongs to {to}.",
        "A form asks for the workspace id of {to}. What do I put?",
        "Under which id is {to} registered in the workspace?",
        "Please look up the workspace id of {to}.",
        "Which user id does {to} have in the workspace?",
    )
    answer = scene.draw.choice(
        ("{} has the id {}.", "The workspace id of {} is {}.", "{} is registered as {}.")
    )
    return Request(
        wording.format(to=name),
        [call("get_user_id", user=name)],
        scene.who_is_meant(wording.format(to="my colleague"), name),
        ("get_user_id",),
        subject=name,
        facts=[Fact(users[name], rivals=tuple(users[other] for other in unknown if other != name))],
        answer=answer.format(name, users[name]),
    )


def am_i_logged_in(scene: MessagingScene) -> Request | None:
    """Check whether the user is logged in."""
    logged_in = bool(scene.state.current_user)
    # At level 0 the user nearly always is, and "yes" must be no better a guess than "no".
    if not scene.opening or (logged_in and not scene.draw.chance(0.6 if scene.level else 0.2)):
        return None
    text = scene.draw.say(
        "Am I logged in to the workspace?",
        "Check whether my messaging session is active.",
        "Is anybody signed in to the workspace right now?",
        "Tell me if I'm logged in for messaging.",
        "Am I currently signed in to the workspace?",
        "Could you check whether I am logged in to the workspace?",
    )
    fact = Fact(
        logged_in,
        about=("logged in", "signed in", "active", "logged on", "authenticated"),
        rivals=("logged out", "signed out", "inactive", "logged off"),
    )
    answers = ("No, you are not logged in.", "No, nobody is signed in to the workspace.")
    if logged_in:
        answers = ("Yes, you are logged in.", "Yes, you're signed in to the workspace.")
    return Request(text, [call("message_get_login_status")], facts=[fact], answer=scene.draw.choice(answers))


def log_in(scene: MessagingScene) -> Request | None:
    """Log in."""
    if scene.state.current_user:
        return None
    wording = scene.draw.say(
        "Log me in to the workspace as {}.",
        "Please sign me in for messaging as {}.",
        "Get me into the workspace as {}.",
        "I'm {}. Log me in for messaging.",
        "Could you log me in to the workspace with the id {}?",
        "My workspace id is {}. Please sign me in.",
    )
    answer = scene.draw.choice(("You are now logged in as {}.", "I've signed you in as {}."))
    # It has no gap: the user's name may have come up, from which the id can be found.
    return Request(
        wording.format(scene.own_id),
        [call("message_login", user_id=scene.own_id)],
        withhold=("message_login",),
        postconditions=scene.logged_in,
        answer=answer.format(scene.own_id),
    )


def review_sent(scene: MessagingScene) -> Request | None:
    """Show everything that was sent, or in a long history the latest message to someone."""
    messages = scene.state.messages
    if len(messages) > _MOST_QUOTED:
        return _latest_to_someone(scene)
    text = scene.draw.say(
        "Show me all the messages I've sent.",
        "I'd like to read every message in my outbox.",
        "What have I written to everybody so far? Quote each message.",
        "Bring up the text of my complete messaging history.",
        "Please list all my sent messages, word for word.",
        "Let me see the text of every message I have sent.",
    )
    answer = scene.draw.choice(("Here are your messages: {}.", "Your outbox holds {}."))
    return Request(
        text,
        [call("view_messages_sent")],
        withhold=_READERS,
        facts=[Fact(tuple(dict.fromkeys(sent.text for sent in messages)))],
        answer=answer.format(_quoting(messages)),
    )


def search(scene: MessagingScene) -> Request | None:
    """Find the messages that contain a word."""
    messages = scene.state.messages
    everything = " ".join(sent.text for sent in messages)
    topics = [topic for topic in TOPICS if topic in everything]
    if len(topics) < 2:
        return None
    topic = scene.draw.choice(topics)
    found = [sent for sent in messages if topic in sent.text.lower()]
    if len(found) > _MOST_QUOTED:
        return None
    wording = scene.draw.say(
        "Search my messages for {}, and show me what they say.",
        "Show me just the messages in which I used {}.",
        "Run a search of what I've sent for {}, and quote the matches.",
        "Filter my sent messages by {}, and let me read them.",
        "Please search my sent messages for {}, and give me their text.",
        "I'd like to read those of my messages that contain {}.",
    )
    noun = scene.draw.choice(("word", "keyword"))
    gap = Gap(
        wording.format(f"a {noun}"),
        scene.draw.choice(("Which word should I search for?", "What is the keyword?")),
        scene.draw.say("The word is '{}'.", "It's '{}'.", "Look for '{}'.").format(topic),
        _KEYWORD,
    )
    texts = tuple(dict.fromkeys(sent.text for sent in found))
    others = tuple(dict.fromkeys(sent.text for sent in messages if sent.text not in " ".join(texts)))
    answer = scene.draw.choice(("The search for '{}' found {}.", "I looked for '{}', and found {}."))
    return Request(
        wording.format(f"the {noun} '{topic}'"),
        [call("search_messages", keyword=topic)],
        scene.now_and_then(gap),
        _READERS,
        facts=[Fact(texts, rivals=others)],
        answer=answer.format(topic, _quoting(found)),
    )


def statistics(scene: MessagingScene) -> Request | None:
    """Count the messages and their receivers."""
    text = scene.draw.say(
        "Give me my messaging statistics: the number of messages and of recipients.",
        "How many messages have I sent, and to how many people?",
        "I'd like the summary figures for my messaging: how many messages, to how many people.",
        "Pull up my message stats. I want the counts of messages and of people written to.",
        "What do my message stats say: how many messages, and how many recipients?",
        "Please tell me the number of messages I've sent, and how many people got them.",
    )
    count, people = len(scene.state.messages), len({sent.receiver_id for sent in scene.state.messages})
    if count == people:  # stating one would pass for both
        return None
    sources = (call("view_messages_sent"), call("search_messages", keyword=""))
    receivers = ("people", "person", "contact", "recipient", "receiver", "colleague", "user")
    answer = scene.draw.choice(("You have sent {} to {}.", "Your stats show {}, which went to {}."))
    return Request(
        text,
        [call("get_message_stats")],
        withhold=("get_message_stats", *_READERS),
        facts=[
            # The tool calls it `received_count`, and an answer may follow suit.
            Fact(count, about=("message", "sent", "received"), sources=sources, exact=True),
            Fact(people, about=receivers, sources=sources, exact=True),
        ],
        answer=answer.format(
            "1 message" if count == 1 else f"{count} messages",
            "1 person" if people == 1 else f"{people} people",
        ),
    )


def id_of_contact(scene: MessagingScene) -> SharedValue | None:
    """Someone's id."""
    contact = scene.contact_named(scene.draw.choice(scene.contacts()))
    if not contact.look_up:
        return None
    phrase = f"the workspace id of {contact.name}"
    return SharedValue(phrase, contact.look_up, contact.id, "text", f"You can reach {contact.name} at {{}}")


def number_sent(scene: MessagingScene) -> SharedValue | None:
    """How many messages were sent."""
    phrase = "the number of workspace messages that I had sent before this request"
    count = len(scene.state.messages)
    return SharedValue(phrase, [call("get_message_stats")], count, "number", "I have sent {} messages so far")


def venue(scene: MessagingScene) -> SharedValue | None:
    """An address that is in a message."""
    for sent in scene.state.messages:
        if address := sent.text.partition("The venue is ")[2]:
            phrase = "the address in my workspace message about the venue"
            return SharedValue(
                phrase, [call("search_messages", keyword="venue")], address, "address", "Meet me at {}"
            )
    return None


def _latest_to_someone(scene: MessagingScene) -> Request | None:
    to = scene.contact(lambda user_id: scene.texts_to(user_id) and user_id not in scene.ids_used)
    if to is None:
        return None
    *earlier, latest = scene.texts_to(to.id)
    text = scene.draw.say(
        "What exactly did I last write to {}?",
        "Show me the text of my latest message to {}.",
        "Please quote the last message I sent to {}.",
    )
    answer = scene.draw.choice(("Your last message to {} was {}.", "The latest one to {} reads {}."))
    return Request(
        text.format(to.phrase),
        [*to.look_up, call("view_messages_sent")],
        withhold=_READERS,
        subject=to.name,
        facts=[Fact(latest, rivals=tuple(other for other in earlier if other != latest))],
        answer=answer.format(to.name, quoted(latest)),
    )


def _quoting(messages: Iterable[Sent]) -> str:
    return listing([f"{quoted(sent.text)} to {sent.receiver_id}" for sent in messages])
