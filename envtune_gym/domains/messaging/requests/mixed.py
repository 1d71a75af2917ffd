"""For `Mixed`: values that the workspace gives another domain, and a request that uses another's value."""

from envtune_gym.authoring import Request, SharedValue, call
from envtune_gym.domains.messaging.requests.sending import send_request
from envtune_gym.domains.messaging.scene import MessagingScene
from envtune_gym.generation.scene import require


def id_of_contact(scene: MessagingScene) -> SharedValue:
    """Someone's id."""
    contact = scene.pick_contact()
    phrase = f"the workspace id of {contact.name}"
    return SharedValue(
        phrase, require(contact.look_up), contact.id, "text", f"You can reach {contact.name} at {{}}"
    )


def number_sent(scene: MessagingScene) -> SharedValue:
    """How many messages were sent."""
    phrase = "the number of workspace messages I've sent up to now"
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


def send_value(scene: MessagingScene, shared: SharedValue) -> Request:
    """Send someone a message with the value."""
    to, value = scene.pick_contact(), shared.alone(scene.draw)
    who = scene.who(to)
    text = scene.say(
        f"message {who} {value}",
        f"I promised {who} a quick answer in the workspace, so send them {value}.",
        f"DM {who} with {value}.",
        f"send {who} a workspace message with {value}",
    )
    return send_request(scene, text, to, shared.text, who)
