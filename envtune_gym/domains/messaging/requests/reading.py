"""Requests that show, search or count the sent messages."""

from collections.abc import Iterable

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.messaging.initial_state import TOPICS
from envtune_gym.domains.messaging.requests import gaps
from envtune_gym.domains.messaging.scene import MessagingScene
from envtune_gym.domains.messaging.tools import Sent
from envtune_gym.generation.wording import listing, quoted

# With more messages than this, a good answer would sum them up and not quote them.
_MAX_QUOTED = 15
_READERS = ("view_messages_sent", "search_messages")


def show_sent(scene: MessagingScene) -> Request | None:
    """Show everything that was sent, or in a long history the latest message to someone."""
    messages = scene.state.messages
    if len(messages) > _MAX_QUOTED:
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
        answer=answer.format(_quote_all(messages)),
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
    if len(found) > _MAX_QUOTED:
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
    gap = gaps.KEYWORD.gap(scene.draw, wording.format(f"a {noun}"), topic)
    texts = tuple(dict.fromkeys(sent.text for sent in found))
    others = tuple(dict.fromkeys(sent.text for sent in messages if sent.text not in " ".join(texts)))
    answer = scene.draw.choice(("The search for '{}' found {}.", "I looked for '{}', and found {}."))
    return Request(
        wording.format(f"the {noun} '{topic}'"),
        [call("search_messages", keyword=topic)],
        gap=scene.sometimes(gap),
        withhold=_READERS,
        facts=[Fact(texts, rivals=others)],
        answer=answer.format(topic, _quote_all(found)),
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


def _latest_to_someone(scene: MessagingScene) -> Request | None:
    to = scene.pick_contact(lambda user_id: scene.texts_to(user_id) and user_id not in scene.ids_used)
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


def _quote_all(messages: Iterable[Sent]) -> str:
    return listing([f"{quoted(sent.text)} to {sent.receiver_id}" for sent in messages])
