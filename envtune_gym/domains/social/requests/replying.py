"""Requests that retweet a tweet, or comment on it."""

from dataclasses import replace

from envtune_gym.authoring import Gap, Request, call, prerequisite
from envtune_gym.domains.social.initial_state import comment_text
from envtune_gym.domains.social.requests import gaps
from envtune_gym.domains.social.requests.posting import saying
from envtune_gym.domains.social.scene import SocialScene, TweetRef
from envtune_gym.generation.wording import quoted


def retweet(scene: SocialScene) -> Request | None:
    """Retweet a tweet."""
    tweet = scene.pick_tweet(scene.can_retweet)
    return _retweet(scene, tweet) if tweet else None


def comment(scene: SocialScene) -> Request | None:
    """Comment on a tweet."""
    tweet = scene.pick_tweet()
    return _comment(scene, tweet) if tweet else None


def comment_if_first(scene: SocialScene) -> Request | None:
    """Choose between a comment and a retweet by whether a tweet has comments."""
    if scene.level < 2:
        return None
    has_comments = scene.draw.chance(0.5)
    tweet = scene.pick_tweet(
        lambda tweet: scene.can_retweet(tweet) and (tweet["id"] in scene.state.comments) == has_comments
    )
    if tweet is None:
        return None
    text = comment_text(scene.draw)
    wording = scene.draw.say(
        f"If nobody has commented on {{tweet}} yet, comment {quoted(text)} on it. Otherwise just retweet it.",
        f"Check {{tweet}} for comments. Retweet it if it has any; if not, comment {quoted(text)} instead.",
        f"I want to be the first to comment on {{tweet}}, with {quoted(text)}. "
        "If I'm too late, retweet it instead.",
    )
    if has_comments:
        action, answer = call("retweet", tweet_id=tweet.id), "It already has comments, so I retweeted it."
    else:
        action = call("comment", tweet_id=tweet.id, comment_content=text)
        answer = f"The thread was empty. {_commented_answer(scene, tweet, text)}"
    return Request(
        wording.format(tweet=tweet.phrase),
        [*tweet.look_up, prerequisite("get_tweet_comments", tweet_id=tweet.id), action],
        gap=scene.tweet_gap(tweet, wording),
        withhold=(action.name,),
        subject=tweet.id,
        answer=answer,
    )


def retweet_that(scene: SocialScene) -> Request | None:
    """Retweet the tweet that was just talked about."""
    tweet = scene.previous_tweet()
    return _retweet(scene, tweet) if tweet and scene.can_retweet(scene.state.tweets[tweet.id]) else None


def comment_on_that(scene: SocialScene) -> Request | None:
    """Comment on the tweet that was just talked about."""
    tweet, thread = scene.previous_tweet(), scene.state.comments.get(scene.subject, ())
    if tweet is None or any(earlier["username"] == scene.user.username for earlier in thread):
        return None
    return _comment(scene, tweet)


def retweet_their_latest(scene: SocialScene) -> Request | None:
    """Retweet the latest tweet of the account that was just talked about."""
    theirs = scene.tweets_by(scene.subject)
    if not theirs or not scene.can_retweet(theirs[-1]):
        return None
    phrase = scene.draw.choice(("the latest tweet from that account", "that account's most recent tweet"))
    look_up = prerequisite("get_user_tweets", username=scene.subject)
    tweet = TweetRef(theirs[-1]["id"], scene.subject, phrase, [look_up])
    return replace(_retweet(scene, tweet), gap=None)


def _retweet(scene: SocialScene, tweet: TweetRef) -> Request:
    wording = scene.draw.say(
        "Retweet {tweet}.",
        "My followers should see {tweet}. Please retweet it.",
        "Can you give {tweet} a retweet from me?",
        "I'd like to retweet {tweet}.",
        "Please retweet {tweet} for me.",
        "I want {tweet} retweeted from my account.",
    )
    answers = ("I've retweeted tweet {}.", "Tweet {} has been retweeted.", "You've retweeted it.")
    answer = scene.draw.choice(answers).format(tweet.id)
    return Request(
        wording.format(tweet=tweet.phrase),
        [*tweet.look_up, call("retweet", tweet_id=tweet.id)],
        gap=scene.tweet_gap(tweet, wording),
        withhold=("retweet",),
        subject=tweet.id,
        answer=answer,
    )


def _comment(scene: SocialScene, tweet: TweetRef) -> Request:
    text = comment_text(scene.draw)
    wording = scene.draw.say(
        "Leave a comment on {tweet}{saying}.",
        "Under {tweet}, add a comment{saying}.",
        "I'd like to answer {tweet} with a comment{saying}.",
        "Can you put a comment under {tweet}{saying}?",
        "Please reply to {tweet} with a comment{saying}.",
        "I want a comment from me on {tweet}{saying}.",
    )
    worded = wording.replace("{saying}", saying(scene, text))
    gap = scene.tweet_gap(tweet, worded) if scene.draw.chance(0.5) else None
    vague = wording.format(tweet=tweet.phrase, saying="")
    gap = gap or gaps.which_text(scene.draw, vague, text, "comment", "reply")
    return comment_request(scene, worded, tweet, text, gap)


def comment_request(
    scene: SocialScene, wording: str, tweet: TweetRef, content: str, gap: Gap | None
) -> Request:
    """The request to comment `content` on a tweet. `wording` has `{tweet}`."""
    calls = [*tweet.look_up, call("comment", tweet_id=tweet.id, comment_content=content)]
    text, answer = wording.format(tweet=tweet.phrase), _commented_answer(scene, tweet, content)
    return Request(text, calls, gap=gap, withhold=("comment",), subject=tweet.id, answer=answer)


def _commented_answer(scene: SocialScene, tweet: TweetRef, text: str) -> str:
    answers = ("I've commented {} on tweet {}.", "Your comment {} is now under tweet {}.")
    return scene.draw.choice(answers).format(quoted(text), tweet.id)
