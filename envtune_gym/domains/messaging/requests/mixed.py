"""For `Mixed`: values that the workspace gives another domain, and a request that uses another's value."""

from functools import partial

from envtune_gym.authoring import Request, SharedValue, call
from envtune_gym.domains.messaging.requests.sending import send_request
from envtune_gym.domains.messaging.scene import MessagingScene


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


def venue_address(scene: MessagingScene) -> SharedValue | None:
    """An address that is in a message."""
    for sent in scene.state.messages:
        if address := sent.text.partition("The venue is ")[2]:
            phrase = "the address in my workspace message about the venue"
            calls = [call("search_messages", keyword="venue")]
            return SharedValue(phrase, calls, address, "address", "Meet me at {}")
    return None


def send_value(scene: MessagingScene, shared: SharedValue) -> Request | None:
    """Send someone a message with the value."""
    to = scene.pick_contact()
    if to is None:
        return None
    dictated, text = shared.message(scene.draw)
    wording = scene.draw.say(
        "Send {to} the workspace message {text}.",
        "In the workspace, tell {to} {text}.",
        "I want {to} to get the direct message {text}.",
        "Message {to} in the workspace with {text}.",
        "Please send {to} a direct message that says {text}.",
        "Write to {to} in the workspace, saying {text}.",
    )
    render = partial(wording.format, text=dictated)
    return send_request(scene, render(to=to.phrase), to, text, scene.recipient_gap(to, render))
