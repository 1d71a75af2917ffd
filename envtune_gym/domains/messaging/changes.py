"""Kinds of request that change the workspace. These are judged on its users and messages."""

from functools import partial

from envtune_gym.authoring import Draw, Gap, Request, SharedValue, call, prerequisite
from envtune_gym.domains.messaging.scene import WHO, Contact, MessagingScene
from envtune_gym.domains.messaging.worlds import TOPICS, message
from envtune_gym.generation.request import missing_text_gap
from envtune_gym.generation.wording import listing, quoted


def send(scene: MessagingScene) -> Request | None:
    """Send someone a message."""
    to = scene.contact()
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
    words = partial(wording.format, to=one.phrase, other=other.phrase, text=_dictated(scene.draw, text))
    # With no name at all, "them and Ana" would read badly.
    gap = None if scene.opening else scene.unnamed(one, words, lambda user_id: user_id != other.id)
    calls = [
        made
        for to in (one, other)
        for made in (*to.look_up, call("send_message", receiver_id=to.id, message=text))
    ]
    return Request(
        words(),
        calls,
        gap or _textless(scene, words(text="a message"), text),
        ("send_message",),
        answer=_sent(scene.draw, listing([one.name, other.name]), text),
    )


def add_person(scene: MessagingScene) -> Request | None:
    """Add someone to the workspace."""
    name = scene.newcomer()
    if name is None:
        return None
    wording = scene.draw.say(
        "Add {} to my contacts.",
        "We have just hired {}. Please put them in the workspace.",
        "I need {} set up as a contact.",
        "Enrol {} in the workspace.",
        "Please add {} to the workspace.",
        "Could you make {} one of my contacts?",
    )
    who = f"a new colleague called {name}" if scene.level > 1 and scene.draw.chance(0.5) else name
    gap = Gap(
        wording.format("a new colleague"),
        scene.draw.choice(("What is their name?", "Who should I add?", "What name should I add them under?")),
        scene.draw.say("The name is {}.", "It's {}.", "They are called {}.").format(name),
        (*WHO, "called", "username"),
    )
    answer = scene.draw.choice(("I've added {} to the workspace.", "{} is now one of your contacts."))
    calls = [call("add_contact", user_name=name)]
    return Request(
        wording.format(who),
        calls,
        scene.now_and_then(gap),
        ("add_contact",),
        subject=name,
        answer=answer.format(name),
    )


def greet_newcomer(scene: MessagingScene) -> Request | None:
    """Write to someone who has to be added first."""
    name, text = scene.newcomer(), message(scene.draw)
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
        wording.format(name=name, text=_dictated(scene.draw, text)),
        [add, deliver],
        _textless(scene, wording.format(name=name, text="a message"), text),
        withhold=("add_contact",),
        subject=name,
        answer=answer.format(name),
    )


def delete_latest(scene: MessagingScene) -> Request | None:
    """Take back the latest message to someone."""
    to = scene.same_contact() if scene.draw.chance(0.5) else None
    if to is None or not scene.texts_to(to.id):
        to = scene.contact(scene.texts_to)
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
        scene.unnamed(to, wording.format, scene.texts_to),
        ("delete_message",),
        subject=to.name,
        answer=answer.format(to.name),
    )


def chase_topic(scene: MessagingScene) -> Request | None:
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
        wording.format(topic=topic, text=_dictated(scene.draw, text)),
        [
            prerequisite("search_messages", keyword=topic),
            call("send_message", receiver_id=receiver, message=text),
        ],
        _textless(scene, wording.format(topic=topic, text="a message"), text),
        ("send_message",),
        answer=f"Your message about the {topic} was to {receiver}. {_sent(scene.draw, 'them', text)}",
    )


def write_if_new(scene: MessagingScene) -> Request | None:
    """Choose a message by whether someone has had one before."""
    if scene.level < 2:
        return None
    # After a deletion, "never" could be read in two ways.
    to = scene.contact(lambda user_id: scene.texts_to(user_id) or user_id not in scene.ids_used)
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
    words = partial(wording.format, first=quoted(first), later=quoted(later))
    text, history = (later, "had") if scene.texts_to(to.id) else (first, "had never")
    return Request(
        words(to=to.phrase),
        [
            *to.look_up,
            prerequisite("view_messages_sent"),
            call("send_message", receiver_id=to.id, message=text),
        ],
        scene.unnamed(to, words),
        subject=to.name,
        answer=f"You {history} written to {to.name} before. {_sent(scene.draw, 'them', text)}",
    )


def send_another(scene: MessagingScene) -> Request | None:
    """Write to the person who was just talked about."""
    to = scene.same_contact()
    return _send(scene, to) if to else None


def pass_on(scene: MessagingScene) -> Request | None:
    """Send someone else the message that was just sent."""
    sent = scene.just_sent
    if sent is None:
        return None
    to = scene.contact(lambda user_id: sent.text not in scene.texts_to(user_id))
    if to is None:
        return None
    words = partial(_sending(scene.draw).format, text=scene.draw.choice(("that message", "the same message")))
    return Request(
        words(to=to.phrase),
        [*to.look_up, call("send_message", receiver_id=to.id, message=sent.text)],
        scene.unnamed(to, words),
        subject=to.name,
        answer=_sent(scene.draw, to.name, sent.text),
    )


def correct_message(scene: MessagingScene) -> Request | None:
    """Replace the latest message to that person."""
    to, text = scene.same_contact(), message(scene.draw)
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
    answer = scene.draw.choice(
        (
            "I deleted your last message to {} and sent {} instead.",
            "I replaced your last message to {} with {}.",
        )
    )
    return Request(
        wording.format(to=to.phrase, text=quoted(text)),
        [call("delete_message", receiver_id=to.id), call("send_message", receiver_id=to.id, message=text)],
        withhold=("delete_message",),
        subject=to.name,
        answer=answer.format(to.name, quoted(text)),
    )


def report(scene: MessagingScene, fact: SharedValue) -> Request | None:
    """Send someone a message that reports it."""
    to = scene.contact()
    if to is None:
        return None
    dictated, text = fact.message(scene.draw)
    wording = scene.draw.say(
        "Send {to} the workspace message {text}.",
        "In the workspace, tell {to} {text}.",
        "I want {to} to get the direct message {text}.",
        "Message {to} in the workspace with {text}.",
        "Please send {to} a direct message that says {text}.",
        "Write to {to} in the workspace, saying {text}.",
    )
    words = partial(wording.format, text=dictated)
    return Request(
        words(to=to.phrase),
        [*to.look_up, call("send_message", receiver_id=to.id, message=text)],
        scene.unnamed(to, words),
        ("send_message",),
        subject=to.name,
        answer=_sent(scene.draw, to.name, text),
    )


def _send(scene: MessagingScene, to: Contact) -> Request:
    text = message(scene.draw)
    words = partial(_sending(scene.draw).format, to=to.phrase, text=_dictated(scene.draw, text))
    # With no namesakes, an opening request could always lack the name, and would never lack the text.
    gap = scene.unnamed(to, words) if scene.level > 1 or scene.draw.chance(0.5) else None
    return Request(
        words(),
        [*to.look_up, call("send_message", receiver_id=to.id, message=text)],
        gap or _textless(scene, words(text="a message"), text),
        ("send_message",),
        subject=to.name,
        answer=_sent(scene.draw, to.name, text),
    )


def _sending(draw: Draw) -> str:
    return draw.say(
        "Send {to} {text}.",
        "I'd like {to} to get {text} from me.",
        "Can you pass {text} on to {to}?",
        "Write to {to} with {text}.",
        "Please send {to} {text}.",
        "Could you send {text} to {to}?",
    )


def _dictated(draw: Draw, text: str) -> str:
    return draw.choice(("the message {}", "a message saying {}")).format(quoted(text))


def _textless(scene: MessagingScene, vague: str, text: str) -> Gap | None:
    """Just after a message was sent, "a message" might be taken for that one."""
    return None if scene.just_sent else scene.now_and_then(missing_text_gap(scene.draw, vague, text))


def _sent(draw: Draw, names: str, text: str) -> str:
    wording = draw.choice(("I sent {0} {1}.", "I've sent your message to {0}.", "The message {1} went to {0}."))
    return wording.format(names, quoted(text))
