"""Requests that show, search or count the sent messages."""

from collections.abc import Iterable

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.messaging.initial_state import TOPICS
from envtune_gym.domains.messaging.requests import gaps
from envtune_gym.domains.messaging.scene import MessagingScene
from envtune_gym.domains.messaging.tools import Sent
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import counted, listing, quoted

# With more messages than this, a good answer would sum them up and not quote them.
_MAX_QUOTED = 15
_READERS = ("view_messages_sent", "search_messages")


def show_sent(scene: MessagingScene) -> Request:
    """Show everything that was sent, or in a long history the latest message to someone."""
    messages = scene.state.messages
    if len(messages) > _MAX_QUOTED:
        return _latest_to_someone(scene)
    text = scene.say(
        "show me all the messages I've sent",
        "I've lost track of what I told whom. Can you read me back every message I've sent?",
        "What have I sent people so far? I'd like the actual wording.",
        "read me back all my sent messages",
    )
    quotes, fact = _quote_all(messages), Fact(tuple(dict.fromkeys(sent.text for sent in messages)))
    answers = (f"Here are your messages: {quotes}.", f"Your outbox holds {quotes}.")
    return scene.ask(text, [call("view_messages_sent")], answers, facts=[fact], withhold=_READERS)


def search(scene: MessagingScene) -> Request:
    """Find the messages that contain a word."""
    messages = scene.state.messages
    everything = " ".join(sent.text for sent in messages)
    topics = [topic for topic in TOPICS if topic in everything]
    topic, noun = scene.pick(topics), scene.pick(("word", "keyword"))
    found = [sent for sent in messages if topic in sent.text.lower()]
    require(len(topics) > 1 and len(found) <= _MAX_QUOTED)
    word = scene.sometimes(gaps.KEYWORD.detail(f"the {noun} '{topic}'", f"a {noun}", topic))
    text = scene.say(
        f"show me the messages where I used {word}",
        f"I know I've used {word} in my messages. What exactly did I write?",
        f"search my messages for {word} and read me what comes up",
        f"I'm retracing a conversation, and need to reread those of my messages that contain {word}.",
        f"pull up every message of mine with {word} in it",
        f"What do my messages with {word} in them say, exactly?",
    )
    texts, quotes = tuple(dict.fromkeys(sent.text for sent in found)), _quote_all(found)
    others = tuple(dict.fromkeys(sent.text for sent in messages if sent.text not in " ".join(texts)))
    answers = (f"The search for '{topic}' found {quotes}.", f"I looked for '{topic}', and found {quotes}.")
    calls = [call("search_messages", keyword=topic)]
    return scene.ask(text, calls, answers, word, facts=[Fact(texts, rivals=others)], withhold=_READERS)


def statistics(scene: MessagingScene) -> Request:
    """Count the messages and their receivers."""
    count, people = len(scene.state.messages), len({sent.receiver_id for sent in scene.state.messages})
    require(count != people)  # or stating one would pass for both
    text = scene.say(
        "How many messages have I sent, and to how many people?",
        "I feel like I do nothing but chat. How many messages have I sent, and how many people got them?",
        "count the messages I've sent, and the people I've written to",
        "How many people have I written to, and how many messages is that altogether?",
    )
    sources = (call("view_messages_sent"), call("search_messages", keyword=""))
    receivers = ("people", "person", "contact", "recipient", "receiver", "colleague", "user")
    facts = [
        # The tool calls it `received_count`, and an answer may follow suit.
        Fact(count, about=("message", "sent", "received"), sources=sources, exact=True),
        Fact(people, about=receivers, sources=sources, exact=True),
    ]
    sent, to = counted(count, "message"), "1 person" if people == 1 else f"{people} people"
    answers = (f"You have sent {sent} to {to}.", f"Your stats show {sent}, which went to {to}.")
    tools = ("get_message_stats", *_READERS)
    return scene.ask(text, [call("get_message_stats")], answers, facts=facts, withhold=tools)


def _latest_to_someone(scene: MessagingScene) -> Request:
    to = scene.pick_contact(lambda user_id: scene.texts_to(user_id) and user_id not in scene.ids_used)
    *earlier, latest = scene.texts_to(to.id)
    text = scene.draw.say(
        f"What exactly did I last write to {to.phrase}?",
        f"Show me the text of my latest message to {to.phrase}.",
        f"Please quote the last message I sent to {to.phrase}.",
    )
    answers = (f'Your last message to {to.name} was "{latest}".', f'The latest to {to.name} reads "{latest}".')
    fact = Fact(latest, rivals=tuple(other for other in earlier if other != latest))
    calls = [*to.look_up, call("view_messages_sent")]
    return scene.ask(text, calls, answers, facts=[fact], withhold=_READERS, subject=to.name)


def _quote_all(messages: Iterable[Sent]) -> str:
    return listing([f"{quoted(sent.text)} to {sent.receiver_id}" for sent in messages])
