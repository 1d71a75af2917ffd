"""Requests that send a message, or delete one."""

from functools import partial

from envtune_gym.authoring import Draw, Gap, Request, call, prerequisite
from envtune_gym.domains.messaging.initial_state import TOPICS, message
from envtune_gym.domains.messaging.scene import Contact, MessagingScene
from envtune_gym.generation.gaps import MISSING_TEXT
from envtune_gym.generation.wording import listing, quoted


def send(scene: MessagingScene) -> Request | None:
    """Send someone a message."""
    to = scene.pick_contact()
    return _send(scene, to) if to else None


def send_to_two(scene: MessagingScene) -> Request | None:
    """Send two people the same message."""
    one, other = (scene.contact_named(name) for name in scene.draw.sample(scene.contacts(), 2))
    text = message(scene.draw)
    wording = scene.draw.say(
        "Send {to} and {other}, one by one, {text}.",
        "Both {to} and {other} should get {text}.",
        "I want {to} and {other} each to get {text}.",
        "Write to {to} and to {other} with {text}.",
        "Please send both {to} and {other} {text}.",
        "Could you send {to} and also {other} {text}?",
    )
    render = partial(wording.format, to=one.phrase, other=other.phrase, text=_message_phrase(scene.draw, text))
    # With no name at all, "them and Ana" would read badly.
    gap = None if scene.opening else scene.recipient_gap(one, render, lambda user_id: user_id != other.id)
    return Request(
        render(),
        [*one.look_up, one.send(text), *other.look_up, other.send(text)],
        gap=gap or _text_gap(scene, render(text="a message"), text),
        withhold=("send_message",),
        answer=_sent_answer(scene.draw, listing([one.name, other.name]), text),
    )


def add_and_send(scene: MessagingScene) -> Request | None:
    """Write to someone who has to be added first."""
    name, text = scene.new_name(), message(scene.draw)
    if name is None:
        return None
    add = prerequisite("add_contact", user_name=name)
    wording = scene.draw.say(
        "{name} is new, and not in the workspace yet. I want them to get {text}.",
        "Send {text} to {name}, who has only just joined and isn't among my contacts.",
        "Our newest colleague, {name}, needs adding and should then get {text} from me.",
        "{name} isn't one of my contacts yet. Add them, and send them {text}.",
        "{name} started today, and has yet to be added to the workspace. Send them {text}.",
        "Please send {text} to {name}, a new colleague who is not a contact yet.",
    )
    deliver = call("send_message", receiver_id=scene.result_of(add)["user_id"], message=text)
    answer = scene.draw.choice(
        ("I added {} to the workspace and sent your message.", "{} is now a contact, and has your message.")
    )
    return Request(
        wording.format(name=name, text=_message_phrase(scene.draw, text)),
        [add, deliver],
        gap=_text_gap(scene, wording.format(name=name, text="a message"), text),
        withhold=("add_contact",),
        subject=name,
        answer=answer.format(name),
    )


def delete_latest(scene: MessagingScene) -> Request | None:
    """Delete the latest message to someone."""
    to = scene.previous_contact() if scene.draw.chance(0.5) else None
    if to is None or not scene.texts_to(to.id):
        to = scene.pick_contact(scene.texts_to)
    if to is None:
        return None
    wording = scene.draw.say(
        "Delete the last message that I sent to {to}.",
        "My latest message to {to} was a mistake. Please remove it.",
        "I'd like to take back what I last wrote to {to}.",
        "Unsend my most recent message to {to}.",
        "Please delete my latest message to {to}.",
        "Could you remove the last thing I sent to {to}?",
    )
    answer = scene.draw.choice(
        ("I deleted your last message to {}.", "Your latest message to {} has been removed.")
    )
    return Request(
        wording.format(to=to.phrase),
        [*to.look_up, call("delete_message", receiver_id=to.id)],
        gap=scene.recipient_gap(to, wording.format, scene.texts_to),
        withhold=("delete_message",),
        subject=to.name,
        answer=answer.format(to.name),
    )


def send_by_topic(scene: MessagingScene) -> Request | None:
    """Write again to whoever got the message on some topic."""
    topic = scene.draw.word(TOPICS)
    receivers = {sent.receiver_id for sent in scene.state.messages if topic in sent.text.lower()}
    if len(receivers) != 1:
        return None
    (receiver,) = receivers
    text = scene.draw.say("Just following up on this", "Did you see my last note?", "A gentle reminder from me")
    wording = scene.draw.say(
        "I messaged someone about the {topic}, and I forget who. Send them {text}.",
        "Whoever got my message about the {topic} should now get {text}.",
        "Chase the person I wrote to about the {topic}, with {text}.",
        "Look up who I messaged about the {topic}, and send them {text}.",
        "Find the person I wrote to about the {topic}, and send them {text}.",
        "One of my messages was about the {topic}. Please send the same person {text}.",
    )
    return Request(
        wording.format(topic=topic, text=_message_phrase(scene.draw, text)),
        [
            prerequisite("search_messages", keyword=topic),
            call("send_message", receiver_id=receiver, message=text),
        ],
        gap=_text_gap(scene, wording.format(topic=topic, text="a message"), text),
        withhold=("send_message",),
        answer=f"Your message about the {topic} was to {receiver}. {_sent_answer(scene.draw, 'them', text)}",
    )


def send_by_history(scene: MessagingScene) -> Request | None:
    """Choose a message by whether someone has had one before."""
    if scene.level < 2:
        return None
    # After a deletion, "never" could be read in two ways.
    to = scene.pick_contact(lambda user_id: scene.texts_to(user_id) or user_id not in scene.ids_used)
    if to is None:
        return None
    first = scene.draw.say("Good to have you on here", "Hello from me, at last", "Glad we can chat here now")
    later = message(scene.draw)
    wording = scene.draw.say(
        "If I've never messaged {to}, send them {first}. Otherwise send {later}.",
        "Send {to} {later}, or {first} if I haven't messaged them before.",
        "I want {to} to get {later} if I've written to them before, and {first} if not.",
        "Check whether I have ever messaged {to}. Send them {later} if I have, and {first} if I haven't.",
        "If I have written to {to} before, send them {later}. If not, send {first}.",
        "Please send {to} {first} if this is my first message to them, and otherwise {later}.",
    )
    render = partial(wording.format, first=quoted(first), later=quoted(later))
    text, history = (later, "had") if scene.texts_to(to.id) else (first, "had never")
    return Request(
        render(to=to.phrase),
        [*to.look_up, prerequisite("view_messages_sent"), to.send(text)],
        gap=scene.recipient_gap(to, render),
        subject=to.name,
        answer=f"You {history} written to {to.name} before. {_sent_answer(scene.draw, 'them', text)}",
    )


def send_another(scene: MessagingScene) -> Request | None:
    """Write to the person who was just talked about."""
    to = scene.previous_contact()
    return _send(scene, to) if to else None


def forward(scene: MessagingScene) -> Request | None:
    """Send someone else the message that was just sent."""
    text = scene.just_sent
    if text is None:
        return None
    to = scene.pick_contact(lambda user_id: text not in scene.texts_to(user_id))
    if to is None:
        return None
    render = partial(
        _send_wording(scene.draw).format, text=scene.draw.choice(("that message", "the same message"))
    )
    return Request(
        render(to=to.phrase),
        [*to.look_up, to.send(text)],
        gap=scene.recipient_gap(to, render),
        subject=to.name,
        answer=_sent_answer(scene.draw, to.name, text),
    )


def correct_message(scene: MessagingScene) -> Request | None:
    """Replace the latest message to the person who was just talked about."""
    to, text = scene.previous_contact(), message(scene.draw)
    if to is None or scene.texts_to(to.id)[-1:] in ([], [text]):
        return None
    wording = scene.draw.say(
        "Actually, my latest message to {to} is wrong. Swap it for {text}.",
        "On second thought, replace the last thing I sent {to} with {text}.",
        "Scrap my most recent message to {to}, and say {text} instead.",
        "Delete my last message to {to}, and send {text} in its place.",
        "Please take back my last message to {to}, and send {text} instead.",
        "What I last wrote to {to} should have been {text}. Could you replace it?",
    )
    old, new = f"your last message to {to.name}", quoted(text)
    return Request(
        wording.format(to=to.phrase, text=new),
        [call("delete_message", receiver_id=to.id), to.send(text)],
        withhold=("delete_message",),
        subject=to.name,
        answer=scene.draw.choice((f"I deleted {old} and sent {new} instead.", f"I replaced {old} with {new}.")),
    )


def _send(scene: MessagingScene, to: Contact) -> Request:
    text = message(scene.draw)
    render = partial(_send_wording(scene.draw).format, to=to.phrase, text=_message_phrase(scene.draw, text))
    # Below level 2 an opening request can always omit the name, so half of the time it omits the text.
    gap = scene.recipient_gap(to, render) if scene.level > 1 or scene.draw.chance(0.5) else None
    return send_request(scene, render(), to, text, gap or _text_gap(scene, render(text="a message"), text))


def send_request(scene: MessagingScene, text: str, to: Contact, content: str, gap: Gap | None) -> Request:
    """The request with this `text` to send someone `content`."""
    calls, answer = [*to.look_up, to.send(content)], _sent_answer(scene.draw, to.name, content)
    return Request(text, calls, gap=gap, withhold=("send_message",), subject=to.name, answer=answer)


def _send_wording(draw: Draw) -> str:
    return draw.say(
        "Send {to} {text}.",
        "I'd like {to} to get {text} from me.",
        "Can you pass {text} on to {to}?",
        "Write to {to} with {text}.",
        "Please send {to} {text}.",
        "Could you send {text} to {to}?",
    )


def _message_phrase(draw: Draw, text: str) -> str:
    return draw.choice(("the message {}", "a message saying {}")).format(quoted(text))


def _text_gap(scene: MessagingScene, vague: str, text: str) -> Gap | None:
    """The gap of a missing text. None just after a message was sent, as "a message" might mean that one."""
    return None if scene.just_sent else scene.sometimes(MISSING_TEXT.gap(scene.draw, vague, text))


def _sent_answer(draw: Draw, names: str, text: str) -> str:
    wording = draw.choice(("I sent {0} {1}.", "I've sent your message to {0}.", "The message {1} went to {0}."))
    return wording.format(names, quoted(text))
