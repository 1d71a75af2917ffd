"""Requests that send a message, or delete one."""

from envtune_gym.authoring import Draw, Request, call, prerequisite
from envtune_gym.domains.messaging.initial_state import TOPICS, message
from envtune_gym.domains.messaging.scene import Contact, MessagingScene
from envtune_gym.generation.gaps import MISSING_TEXT, Detail
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import quoted


def send(scene: MessagingScene) -> Request:
    """Send someone a message."""
    return _send(scene, scene.pick_contact())


def send_to_two(scene: MessagingScene) -> Request:
    """Send two people the same message."""
    one, other = (scene.contact_named(name) for name in scene.draw.sample(scene.contacts(), 2))
    who, (content, what) = scene.who(one, lambda user_id: user_id != other.id), _new_message(scene)
    text = scene.draw.say(
        f"Send {who} and {other.phrase}, one by one, {what}.",
        f"Both {who} and {other.phrase} should get {what}.",
        f"I want {who} and {other.phrase} each to get {what}.",
        f"Write to {who} and to {other.phrase} with {what}.",
        f"Please send both {who} and {other.phrase} {what}.",
        f"Could you send {who} and also {other.phrase} {what}?",
    )
    calls = [*one.look_up, one.send(content), *other.look_up, other.send(content)]
    answer = _sent_answer(scene.draw, f"{one.name} and {other.name}", content)
    # An opening may have no name at all, and "them and Ana" would read badly.
    return scene.ask(text, calls, answer, None if scene.opening else who, what)


def add_and_send(scene: MessagingScene) -> Request:
    """Write to someone who has to be added first."""
    name, (content, what) = scene.new_name(), _new_message(scene)
    text = scene.draw.say(
        f"{name} is new, and not in the workspace yet. I want them to get {what}.",
        f"Send {what} to {name}, who has only just joined and isn't among my contacts.",
        f"Our newest colleague, {name}, needs adding and should then get {what} from me.",
        f"{name} isn't one of my contacts yet. Add them, and send them {what}.",
        f"{name} started today, and has yet to be added to the workspace. Send them {what}.",
        f"Please send {what} to {name}, a new colleague who is not a contact yet.",
    )
    add = prerequisite("add_contact", user_name=name)
    deliver = call("send_message", receiver_id=scene.result_of(add)["user_id"], message=content)
    answers = (f"I added {name} and sent your message.", f"{name} is now a contact, and has your message.")
    return scene.ask(text, [add, deliver], answers, what, withhold=("add_contact",), subject=name)


def delete_latest(scene: MessagingScene) -> Request:
    """Delete the latest message to someone."""
    refers_back = scene.subject in scene.contacts(scene.texts_to) and scene.draw.chance(0.5)
    to = scene.previous_contact() if refers_back else scene.pick_contact(scene.texts_to)
    who = scene.who(to, scene.texts_to)
    text = scene.draw.say(
        f"Delete the last message that I sent to {who}.",
        f"My latest message to {who} was a mistake. Please remove it.",
        f"I'd like to take back what I last wrote to {who}.",
        f"Unsend my most recent message to {who}.",
        f"Please delete my latest message to {who}.",
        f"Could you remove the last thing I sent to {who}?",
    )
    calls, name = [*to.look_up, call("delete_message", receiver_id=to.id)], to.name
    answers = (f"I deleted your last message to {name}.", f"Your latest message to {name} has been removed.")
    return scene.ask(text, calls, answers, who, subject=name)


def send_by_topic(scene: MessagingScene) -> Request:
    """Write again to whoever got the message on some topic."""
    topic = scene.draw.word(TOPICS)
    receivers = {sent.receiver_id for sent in scene.state.messages if topic in sent.text.lower()}
    require(len(receivers) == 1)
    (receiver,) = receivers
    chasers = ("Just following up on this", "Did you see my last note?", "A gentle reminder from me")
    content, what = _new_message(scene, scene.draw.say(*chasers))
    text = scene.draw.say(
        f"I messaged someone about the {topic}, and I forget who. Send them {what}.",
        f"Whoever got my message about the {topic} should now get {what}.",
        f"Chase the person I wrote to about the {topic}, with {what}.",
        f"Look up who I messaged about the {topic}, and send them {what}.",
        f"Find the person I wrote to about the {topic}, and send them {what}.",
        f"One of my messages was about the {topic}. Please send the same person {what}.",
    )
    deliver = call("send_message", receiver_id=receiver, message=content)
    answer = f"Your message about the {topic} was to {receiver}. {_sent_answer(scene.draw, 'them', content)}"
    return scene.ask(text, [prerequisite("search_messages", keyword=topic), deliver], answer, what)


def send_by_history(scene: MessagingScene) -> Request:
    """Choose a message by whether someone has had one before."""
    require(scene.level > 1)
    # After a deletion, "never" could be read in two ways.
    to = scene.pick_contact(lambda user_id: scene.texts_to(user_id) or user_id not in scene.ids_used)
    first = scene.draw.say("Good to have you on here", "Hello from me, at last", "Glad we can chat here now")
    who, later = scene.who(to), message(scene.draw)
    text = scene.draw.say(
        f'If I\'ve never messaged {who}, send them "{first}". Otherwise send "{later}".',
        f'Send {who} "{later}", or "{first}" if I haven\'t messaged them before.',
        f'I want {who} to get "{later}" if I\'ve written to them before, and "{first}" if not.',
        f'Check whether I have ever messaged {who}. Send them "{later}" if I have, and "{first}" if not.',
        f'If I have written to {who} before, send them "{later}". If not, send "{first}".',
        f'Please send {who} "{first}" if this is my first message to them, and otherwise "{later}".',
    )
    content, history = (later, "had") if scene.texts_to(to.id) else (first, "had never")
    calls = [*to.look_up, prerequisite("view_messages_sent"), to.send(content)]
    answer = f"You {history} written to {to.name} before. {_sent_answer(scene.draw, 'them', content)}"
    return scene.ask(text, calls, answer, who, subject=to.name, withhold=())


def send_another(scene: MessagingScene) -> Request:
    """Write to the person who was just talked about."""
    return _send(scene, scene.previous_contact())


def forward(scene: MessagingScene) -> Request:
    """Send someone else the message that was just sent."""
    content = require(scene.just_sent)
    to = scene.pick_contact(lambda user_id: content not in scene.texts_to(user_id))
    who, what = scene.who(to), scene.pick(("that message", "the same message"))
    return send_request(scene, _send_wording(scene.draw, who, what), to, content, who)


def correct_message(scene: MessagingScene) -> Request:
    """Replace the latest message to the person who was just talked about."""
    to, content = scene.previous_contact(), message(scene.draw)
    require(scene.texts_to(to.id)[-1:] not in ([], [content]))
    old, new = f"your last message to {to.name}", quoted(content)
    text = scene.draw.say(
        f"Actually, my latest message to {to.phrase} is wrong. Swap it for {new}.",
        f"On second thought, replace the last thing I sent {to.phrase} with {new}.",
        f"Scrap my most recent message to {to.phrase}, and say {new} instead.",
        f"Delete my last message to {to.phrase}, and send {new} in its place.",
        f"Please take back my last message to {to.phrase}, and send {new} instead.",
        f"What I last wrote to {to.phrase} should have been {new}. Could you replace it?",
    )
    calls = [call("delete_message", receiver_id=to.id), to.send(content)]
    answers = (f"I deleted {old} and sent {new} instead.", f"I replaced {old} with {new}.")
    return scene.ask(text, calls, answers, withhold=("delete_message",), subject=to.name)


def _send(scene: MessagingScene, to: Contact) -> Request:
    who, (content, what) = scene.who(to), _new_message(scene)
    # Below level 2 an opening request can always omit the name, so half of the time it omits the text.
    details = (who, what) if scene.level > 1 or scene.draw.chance(0.5) else (what,)
    return send_request(scene, _send_wording(scene.draw, who, what), to, content, *details)


def send_request(scene: MessagingScene, text: str, to: Contact, content: str, *details: Detail) -> Request:
    """The request with this `text` to send someone `content`."""
    calls, answer = [*to.look_up, to.send(content)], _sent_answer(scene.draw, to.name, content)
    return scene.ask(text, calls, answer, *details, subject=to.name)


def _send_wording(draw: Draw, who: Detail, what: Detail | str) -> str:
    return draw.say(
        f"Send {who} {what}.",
        f"I'd like {who} to get {what} from me.",
        f"Can you pass {what} on to {who}?",
        f"Write to {who} with {what}.",
        f"Please send {who} {what}.",
        f"Could you send {what} to {who}?",
    )


def _new_message(scene: MessagingScene, content: str = "") -> tuple[str, Detail]:
    """A text, and the words that dictate it. Just after one was sent, "a message" might mean that one."""
    content = content or message(scene.draw)
    phrase = f"{scene.pick(('the message', 'a message saying'))} {quoted(content)}"
    vague = None if scene.just_sent else "a message"
    return content, scene.sometimes(MISSING_TEXT.detail(phrase, vague, content))


def _sent_answer(draw: Draw, names: str, text: str) -> str:
    wording = draw.choice(("I sent {0} {1}.", "I've sent your message to {0}.", "The message {1} went to {0}."))
    return wording.format(names, quoted(text))
