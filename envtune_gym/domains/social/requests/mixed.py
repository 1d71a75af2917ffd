"""For `Mixed`: values that the network gives another domain, and requests that use another domain's value."""

from typing import Any

from envtune_gym.authoring import Request, SharedValue, call
from envtune_gym.domains.social.initial_state import MEETUP, SALE
from envtune_gym.domains.social.requests.posting import posted_answer, sample_extras
from envtune_gym.domains.social.requests.replying import comment_request
from envtune_gym.domains.social.scene import SocialScene


def retweet_count(scene: SocialScene) -> SharedValue | None:
    """How many retweets someone has made."""
    name = scene.draw.choice(scene.people())
    phrase, count = f"the number of retweets that {name} has made", len(scene.state.retweets[name])
    return SharedValue(phrase, [call("get_user_stats", username=name)], count, "number", "Retweets so far: {}")


def author_of_tweet(scene: SocialScene) -> SharedValue | None:
    """Who wrote a tweet."""
    tweet = scene.draw.choice(scene.tweets_by(scene.draw.choice(scene.people())))
    phrase = f"the username (with no '@') of whoever wrote tweet {tweet['id']}"
    calls = [call("get_tweet", tweet_id=tweet["id"])]
    return SharedValue(phrase, calls, tweet["username"], "text", "Credit for the idea goes to {}")


def meetup_address(scene: SocialScene) -> SharedValue | None:
    """An address that is in a tweet."""
    found = scene.tweets_about("meetup")
    if len(found) != 1:
        return None
    calls, address = [call("search_tweets", keyword="meetup")], found[0]["content"].removeprefix(MEETUP)
    return SharedValue("the address in the tweet about the meetup", calls, address, "address", "See you at {}")


def asking_price(scene: SocialScene) -> SharedValue | None:
    """A price that is in a tweet."""
    found = scene.tweets_about("guitar")
    if len(found) != 1:
        return None
    calls, price = [call("search_tweets", keyword="guitar")], int(found[0]["content"].removeprefix(SALE))
    return SharedValue("the price in the tweet about a guitar", calls, price, "dollars", "It costs {} dollars")


def post_value(scene: SocialScene, shared: SharedValue) -> Request | None:
    """Post a tweet with the value."""
    dictated, text = shared.message(scene.draw)
    request = scene.draw.say(
        f"Tweet {dictated}.",
        f"Post a tweet that says {dictated}.",
        f"I'd like a new tweet on my account: {dictated}.",
        f"Please publish a tweet reading {dictated}.",
    )
    arguments: dict[str, Any] = {}
    if scene.draw.chance(0.4):
        extras, arguments = sample_extras(scene)
        request += f" Give it {extras}, kept out of the text itself."
    return Request(
        request,
        [call("post_tweet", content=text, **arguments)],
        withhold=("post_tweet",),
        subject=scene.state.next_tweet_id,
        answer=posted_answer(scene, text, **arguments),
    )


def comment_with_value(scene: SocialScene, shared: SharedValue) -> Request | None:
    """Comment on a tweet with the value."""
    tweet = scene.pick_tweet()
    if tweet is None:
        return None
    dictated, text = shared.message(scene.draw)
    wording = scene.draw.say(
        f"Under {{tweet}}, leave the comment {dictated}.",
        f"Comment on {{tweet}} with {dictated}.",
        f"I'd like to answer {{tweet}} with the comment {dictated}.",
        f"Please add a comment to {{tweet}} that reads {dictated}.",
    )
    return comment_request(scene, wording, tweet, text, scene.tweet_gap(tweet, wording))
