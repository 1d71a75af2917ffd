"""For `Mixed`: values that the network gives another domain, and requests that use another domain's value."""

from envtune_gym.authoring import Request, SharedValue, call
from envtune_gym.domains.social.initial_state import MEETUP, SALE
from envtune_gym.domains.social.requests.posting import post_request, sample_extras
from envtune_gym.domains.social.requests.replying import comment_request
from envtune_gym.domains.social.scene import SocialScene
from envtune_gym.generation.scene import require


def retweet_count(scene: SocialScene) -> SharedValue:
    """How many retweets someone has made."""
    name = scene.pick(scene.people())
    phrase, count = f"the number of retweets {name} has made", len(scene.state.retweets[name])
    return SharedValue(phrase, [call("get_user_stats", username=name)], count, "number", "Retweets so far: {}")


def author_of_tweet(scene: SocialScene) -> SharedValue:
    """Who wrote a tweet."""
    tweet = scene.pick(scene.tweets_by(scene.pick(scene.people())))
    phrase = f"the username (with no '@') of whoever wrote tweet {tweet['id']}"
    calls = [call("get_tweet", tweet_id=tweet["id"])]
    return SharedValue(phrase, calls, tweet["username"], "text", "Credit for the idea goes to {}")


def meetup_address(scene: SocialScene) -> SharedValue:
    """An address that is in a tweet."""
    calls, address = [call("search_tweets", keyword="meetup")], _only(scene, "meetup").removeprefix(MEETUP)
    return SharedValue("the address in the tweet about the meetup", calls, address, "address", "See you at {}")


def asking_price(scene: SocialScene) -> SharedValue:
    """A price that is in a tweet."""
    calls, price = [call("search_tweets", keyword="guitar")], int(_only(scene, "guitar").removeprefix(SALE))
    return SharedValue("the price in the tweet about a guitar", calls, price, "dollars", "It costs {} dollars")


def post_value(scene: SocialScene, shared: SharedValue) -> Request:
    """Post a tweet with the value."""
    dictated, content = shared.message(scene.draw)
    text = scene.say(
        f"tweet {dictated}",
        f"My followers keep asking, so tweet {dictated}.",
        f"post a tweet that says {dictated}",
    )
    if scene.draw.chance(0.6):
        return post_request(scene, text, content)
    extras, arguments = sample_extras(scene)
    return post_request(scene, f"{text} Add {extras} too, but not in the text itself.", content, **arguments)


def comment_with_value(scene: SocialScene, shared: SharedValue) -> Request:
    """Comment on a tweet with the value."""
    tweet, value = scene.pick_tweet(), shared.alone(scene.draw)
    which = scene.which(tweet)
    text = scene.say(
        f"reply to {which} with {value}", f"comment on {which} with {value}", f"answer {which} with {value}"
    )
    return comment_request(scene, text, tweet, shared.text, which)


def _only(scene: SocialScene, topic: str) -> str:
    """The text of the tweet about a topic, of which there has to be just one."""
    found = scene.tweets_about(topic)
    require(len(found) == 1)
    return found[0]["content"]
