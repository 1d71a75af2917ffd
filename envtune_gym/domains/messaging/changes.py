"""Kinds of request that change the workspace. These are judged on its users and messages."""

from envtune_gym.domains.messaging.scene import Workspace
from envtune_gym.domains.messaging.worlds import TOPICS, message
from envtune_gym.generation.request import Gap, Request, SharedValue, call, means, wordless
from envtune_gym.generation.wording import listing, quoted


def send(scene: Workspace) -> Request | None:
    """Send someone a message."""
    to, text = scene.contact(), message(scene.draw)
    if to is None:
        return None
    wording = scene.draw.say(
        "Send {to} {text}.",
        "I'd like {to} to get {text} from me.",
        "Can you pass {text} on to {to}?",
        "Drop {to} a line with {text}.",
    )
    said = f"the message {quoted(text)}"
    gap = to.unnamed(wording.format(to="one of my colleagues", text=said))
    if scene.draw.chance(0.5):
        gap = wordless(scene.draw, wording.format(to=to.phrase, text="a message of mine"), text)
    calls = [*to.look_up, call("send_message", receiver_id=to.id, message=text)]
    return Request(wording.format(to=to.phrase, text=said), calls, gap, ("send_message",), subject=to.name)


def send_to_two(scene: Workspace) -> Request | None:
    """Send two people the same message."""
    both = [scene.contact_named(name) for name in scene.draw.sample(scene.contacts(), 2)]
    names, text = listing([to.phrase for to in both]), message(scene.draw)
    wording = scene.draw.say(
        "Message {names}, one by one, with {text}.",
        "Both {names} should get {text}.",
        "The same goes out to {names}: {text}.",
    )
    calls = [
        made for to in both for made in (*to.look_up, call("send_message", receiver_id=to.id, message=text))
    ]
    gap = wordless(scene.draw, wording.format(names=names, text="a message that I have in mind"), text)
    return Request(
        wording.format(names=names, text=f"the message {quoted(text)}"), calls, gap, ("send_message",)
    )


def add_person(scene: Workspace) -> Request | None:
    """Add someone to the workspace."""
    name = scene.newcomer()
    if name is None:
        return None
    wording = scene.draw.say(
        "Add {} to my contacts.",
        "We have just hired {}. Please put them in the workspace.",
        "I need {} set up as a contact.",
        "Enrol {} in the workspace.",
    )
    gap = Gap(wording.format("someone new"), "What is their name?", f"The name is {name}.")
    return Request(
        wording.format(name), [call("add_contact", user_name=name)], gap, ("add_contact",), subject=name
    )


def greet_newcomer(scene: Workspace) -> Request | None:
    """Write to someone who has to be added first."""
    name, text = scene.newcomer(), message(scene.draw)
    if name is None:
        return None
    add = means("add_contact", user_name=name)
    wording = scene.draw.say(
        f"{name} is new, and not in the workspace yet. I want them to get the message {quoted(text)}.",
        f"Send {quoted(text)} to {name}, who has only just joined and isn't among my contacts.",
        f"Our newest colleague, {name}, needs adding and should then hear {quoted(text)} from me.",
    )
    deliver = call("send_message", receiver_id=scene.result_of(add)["user_id"], message=text)
    return Request(wording, [add, deliver], withhold=("add_contact",), subject=name)


def delete_latest(scene: Workspace) -> Request | None:
    """Take back the latest message to someone."""
    to = scene.contact(scene.texts_to)
    if to is None:
        return None
    wording = scene.draw.say(
        "Delete the last message that I sent to {}.",
        "My latest message to {} was a mistake. Please remove it.",
        "I'd like to take back what I last wrote to {}.",
        "Unsend my most recent message to {}.",
    )
    several = len({sent.receiver_id for sent in scene.domain.messages}) > 1
    gap = to.unnamed(wording.format("a certain colleague")) if several else None
    calls = [*to.look_up, call("delete_message", receiver_id=to.id)]
    return Request(wording.format(to.phrase), calls, gap, ("delete_message",), subject=to.name)


def chase_topic(scene: Workspace) -> Request | None:
    """Write again to whoever got the message on some topic."""
    topic = scene.draw.word(TOPICS)
    receivers = {sent.receiver_id for sent in scene.domain.messages if topic in sent.text}
    if len(receivers) != 1:
        return None
    text = scene.draw.say("Just following up on this", "Did you see my last note?", "A gentle reminder from me")
    wording = scene.draw.say(
        "I messaged someone about the {topic}, and I forget who. Send them {text}.",
        "Whoever got my message about the {topic} should now get {text}.",
        "Chase the person I wrote to about the {topic}, with {text}.",
    )
    calls = [
        means("search_messages", keyword=topic),
        call("send_message", receiver_id=receivers.pop(), message=text),
    ]
    gap = wordless(scene.draw, wording.format(topic=topic, text="a second message"), text)
    return Request(wording.format(topic=topic, text=quoted(text)), calls, gap, ("send_message",))


def write_if_new(scene: Workspace) -> Request | None:
    """Choose a message by whether someone has had one before."""
    # After a deletion, "never" could be read in two ways.
    to = scene.contact(lambda user_id: scene.texts_to(user_id) or user_id not in scene.ids_used)
    if to is None or scene.level < 2:
        return None
    first = scene.draw.say("Good to have you on here", "Hello from me, at last", "Glad we can chat here now")
    later = message(scene.draw)
    wording = scene.draw.say(
        f"If I've never messaged {to.phrase}, send them {quoted(first)}. Otherwise send {quoted(later)}.",
        f"Send {to.phrase} {quoted(later)}, or {quoted(first)} if I haven't messaged them before.",
        f"{to.phrase} gets {quoted(later)} if I've written to them before, and {quoted(first)} if not.",
    )
    deliver = call("send_message", receiver_id=to.id, message=later if scene.texts_to(to.id) else first)
    return Request(wording, [*to.look_up, means("view_messages_sent"), deliver], subject=to.name)


def send_another(scene: Workspace) -> Request | None:
    """Write to the person who was just talked about."""
    if scene.subject is None:
        return None
    text = message(scene.draw)
    wording = scene.draw.say(
        "Now send that same person {}.", "They should also get {}.", "While you're at it, give them {}."
    )
    calls = [call("send_message", receiver_id=scene.domain.users[scene.subject], message=text)]
    gap = wordless(scene.draw, wording.format("a message of mine"), text)
    return Request(
        wording.format(f"the message {quoted(text)}"), calls, gap, ("send_message",), subject=scene.subject
    )


def correct_message(scene: Workspace) -> Request | None:
    """Replace the latest message to that person."""
    user_id = scene.domain.users.get(scene.subject, "")
    text = message(scene.draw)
    if scene.texts_to(user_id)[-1:] in ([], [text]):
        return None
    wording = scene.draw.say(
        f"Actually, my latest message to them is wrong. Swap it for {quoted(text)}.",
        f"On second thought, replace the last thing I sent them with {quoted(text)}.",
        f"Scrap my most recent message to them, and say {quoted(text)} instead.",
    )
    calls = [
        call("delete_message", receiver_id=user_id),
        call("send_message", receiver_id=user_id, message=text),
    ]
    return Request(wording, calls, withhold=("delete_message",), subject=scene.subject)


def report(scene: Workspace, fact: SharedValue) -> Request | None:
    """Send someone a message that reports it."""
    to = scene.contact()
    if to is None:
        return None
    dictated, text = fact.message(scene.draw)
    wording = scene.draw.say(
        "Send {to} the workspace message {text}.",
        "In the workspace, tell {to} {text}.",
        "I want {to} to get the direct message {text}.",
    )
    gap = to.unnamed(wording.format(to="one of my colleagues", text=dictated))
    calls = [*to.look_up, call("send_message", receiver_id=to.id, message=text)]
    return Request(wording.format(to=to.phrase, text=dictated), calls, gap, ("send_message",), subject=to.name)
