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
    text = scene.say(
        f"send {who} and {other.phrase} {what}",
        f"Send {who} {what}. Oh, and the same to {other.phrase}.",
        f"I need to keep {who} and {other.phrase} in the loop, so send them each {what}.",
        f"send {what} to both {who} and {other.phrase}",
    )
    calls = [*one.look_up, one.send(content), *other.look_up, other.send(content)]
    answer = _sent_answer(scene.draw, f"{one.name} and {other.name}", content)
    # An opening may have no name at all, and "them and Ana" would read badly.
    return scene.ask(text, calls, answer, None if scene.opening else who, what)


def send_two_messages(scene: MessagingScene) -> Request:
    """Send two people a message each."""
    require(scene.level > 1)
    one, other = (scene.contact_named(name) for name in scene.draw.sample(scene.contacts(), 2))
    first, second = message(scene.draw), message(scene.draw)
    text = scene.say(
        f'Two messages, please: "{first}" to {one.phrase}, and "{second}" to {other.phrase}.',
        f'Message {one.phrase} "{first}". Oh, and send {other.phrase} "{second}".',
        f'send "{first}" to {one.phrase} and "{second}" to {other.phrase}',
    )
    calls = [*one.look_up, one.send(first), *other.look_up, other.send(second)]
    answer = f"{_sent_answer(scene.draw, one.name, first)} {_sent_answer(scene.draw, other.name, second)}"
    # It has no gap: with one name missing, an agent could fairly send the other message and then ask.
    return scene.ask(text, calls, answer)


def add_and_send(scene: MessagingScene) -> Request:
    """Write to someone who has to be added first."""
    name, (content, what) = scene.new_name(), _new_message(scene)
    text = scene.say(
        f"{name} is new, and not in the workspace yet. Can you add them and send them {what}?",
        f"send {what} to {name}, who has only just joined and isn't in my contacts yet",
        f"{name} isn't one of my contacts yet. Add them, and send them {what}.",
        f"{name} started today, and has yet to be added to the workspace. Do that, then send them {what}.",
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
    text = scene.say(
        f"delete my last message to {who}",
        f"My latest message to {who} was a mistake. Please remove it.",
        f"Ugh, I shouldn't have sent that last message to {who}. Can you delete it?",
        f"unsend my most recent message to {who}",
        f"remove the last thing I sent to {who}",
        f"The last thing I wrote to {who} was meant for another chat. Take it back, please.",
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
    text = scene.say(
        f"I messaged someone about the {topic}, and I forget who. Send them {what}.",
        f"I never heard back about the {topic}. Whoever I wrote to about it, send them {what}.",
        f"chase the person I wrote to about the {topic}, with {what}",
        f"find out who I messaged about the {topic}, and send them {what}",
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
    text = scene.say(
        f'If I\'ve never messaged {who}, send them "{first}". Otherwise send "{later}".',
        f'send {who} "{later}", or "{first}" if I haven\'t messaged them before',
        f'I\'m not sure I\'ve ever written to {who}. If I have, send them "{later}", and if not, "{first}".',
        f'Send {who} "{first}" if it\'s my first message to them. If we\'re past that, make it "{later}".',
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
    who = scene.who(to)
    text = scene.say(
        f"send {who} the same message",
        f"I'd better tell {who} too. Send them that exact message.",
        f"forward that message to {who}, as it is",
    )
    return send_request(scene, text, to, content, who)


def correct_message(scene: MessagingScene) -> Request:
    """Replace the latest message to the person who was just talked about."""
    to, content = scene.previous_contact(), message(scene.draw)
    require(scene.texts_to(to.id)[-1:] not in ([], [content]))
    old, new = f"your last message to {to.name}", quoted(content)
    text = scene.say(
        f"Actually, my latest message to {to.phrase} is wrong. Swap it for {new}.",
        f"On second thought, replace the last thing I sent {to.phrase} with {new}.",
        f"Wait, scrap my most recent message to {to.phrase}, and say {new} instead.",
        f"Oops. Take back my last message to {to.phrase}, and send {new} in its place.",
    )
    calls = [call("delete_message", receiver_id=to.id), to.send(content)]
    answers = (f"I deleted {old} and sent {new} instead.", f"I replaced {old} with {new}.")
    return scene.ask(text, calls, answers, withhold=("delete_message",), subject=to.name)


def _send(scene: MessagingScene, to: Contact) -> Request:
    who, (content, what) = scene.who(to), _new_message(scene)
    # Below level 2 an opening request can always omit the name, so half of the time it omits the text.
    details = (who, what) if scene.level > 1 or scene.draw.chance(0.5) else (what,)
    text = scene.say(f"send {who} {what}", f"send {what} to {who}", f"shoot {who} {what}")
    if scene.level > 1 and to.phrase.startswith(to.name) and scene.draw.chance(0.5):
        text = scene.say(
            f"I can't get {who} on the phone, so send them {what}.",
            f"I've been meaning to write to {who} all day. Can you send them {what}?",
            f"I keep missing {who} at the office. Please send them {what}.",
        )
    return send_request(scene, text, to, content, *details)


def send_request(scene: MessagingScene, text: str, to: Contact, content: str, *details: Detail) -> Request:
    """The request with this `text` to send someone `content`."""
    calls, answer = [*to.look_up, to.send(content)], _sent_answer(scene.draw, to.name, content)
    return scene.ask(text, calls, answer, *details, subject=to.name)


def _new_message(scene: MessagingScene, content: str = "") -> tuple[str, Detail]:
    """A text, and the words that dictate it. Just after one was sent, "a message" might mean that one."""
    content = content or message(scene.draw)
    phrase = f"{scene.pick(('the message', 'a message saying'))} {quoted(content)}"
    vague = None if scene.just_sent else "a message"
    return content, scene.sometimes(MISSING_TEXT.detail(phrase, vague, content))


def _sent_answer(draw: Draw, names: str, text: str) -> str:
    wording = draw.choice(("I sent {0} {1}.", "I've sent your message to {0}.", "The message {1} went to {0}."))
    return wording.format(names, quoted(text))
