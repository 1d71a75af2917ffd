"""Requests that retweet a tweet, or comment on it."""

from dataclasses import replace

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.social.initial_state import comment_text
from envtune_gym.domains.social.requests import gaps
from envtune_gym.domains.social.scene import SocialScene, TweetRef
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import quoted


def retweet(scene: SocialScene) -> Request:
    """Retweet a tweet."""
    return _retweet(scene, scene.pick_tweet(scene.can_retweet))


def comment(scene: SocialScene) -> Request:
    """Comment on a tweet."""
    return _comment(scene, scene.pick_tweet())


def retweet_and_comment(scene: SocialScene) -> Request:
    """Retweet a tweet, and comment on it."""
    require(scene.level > 1)
    tweet, content = scene.pick_tweet(scene.can_retweet), comment_text(scene.draw)
    which, saying = scene.which(tweet), gaps.saying(scene.draw, content, "comment", "reply")
    text = scene.say(
        f"retweet {which} and leave a comment on it{saying}",
        f"Two things for {which}: a retweet, and a comment{saying}.",
        f"Leave a comment on {which}{saying}. Oh, and retweet it too.",
    )
    # Only the tweet may be left out. With just the text missing, an agent could fairly retweet and then ask.
    request = comment_request(scene, text, tweet, content, which)
    calls, answer = (
        [*request.calls, call("retweet", tweet_id=tweet.id)],
        f"{request.answer} I retweeted it too.",
    )
    return replace(request, calls=calls, answer=answer, withhold=())


def comment_if_first(scene: SocialScene) -> Request:
    """Choose between a comment and a retweet by whether a tweet has comments."""
    require(scene.level > 1)
    has_comments = scene.draw.chance(0.5)
    tweet = scene.pick_tweet(
        lambda tweet: scene.can_retweet(tweet) and (tweet["id"] in scene.state.comments) == has_comments
    )
    which, content = scene.which(tweet), comment_text(scene.draw)
    text = scene.draw.say(
        f'If nobody has commented on {which} yet, comment "{content}" on it. Otherwise just retweet it.',
        f'Check {which} for comments. Retweet it if it has any; if not, comment "{content}" instead.',
        f'I want to be the first to comment on {which}, with "{content}". If it is too late, just retweet it.',
    )
    if has_comments:
        action, answer = call("retweet", tweet_id=tweet.id), "It already has comments, so I retweeted it."
    else:
        action = call("comment", tweet_id=tweet.id, comment_content=content)
        answer = f"The thread was empty. {_commented(scene, tweet, content)}"
    calls = [*tweet.look_up, prerequisite("get_tweet_comments", tweet_id=tweet.id), action]
    return scene.ask(text, calls, answer, which, subject=tweet.id)


def retweet_that(scene: SocialScene) -> Request:
    """Retweet the tweet that was just talked about."""
    require(scene.can_retweet(scene.subject_tweet))
    return _retweet(scene, scene.previous_tweet())


def comment_on_that(scene: SocialScene) -> Request:
    """Comment on the tweet that was just talked about."""
    thread = scene.state.comments.get(scene.subject, ())
    require(all(earlier["username"] != scene.user.username for earlier in thread))
    return _comment(scene, scene.previous_tweet())


def retweet_their_latest(scene: SocialScene) -> Request:
    """Retweet the latest tweet of the account that was just talked about."""
    latest = require(scene.tweets_by(scene.subject))[-1]
    require(scene.can_retweet(latest))
    phrase = scene.pick(("the latest tweet from that account", "that account's latest tweet"))
    look_up = prerequisite("get_user_tweets", username=scene.subject)
    return replace(_retweet(scene, TweetRef(latest["id"], scene.subject, phrase, [look_up])), gap=None)


def _retweet(scene: SocialScene, tweet: TweetRef) -> Request:
    which = scene.which(tweet)
    text = scene.say(
        f"retweet {which}",
        f"My followers should see {which}. Please retweet it.",
        f"More people need to read {which}. Can you retweet it for me?",
        f"give {which} a retweet",
    )
    answers = ("I've retweeted tweet {}.", "Tweet {} has been retweeted.", "You've retweeted it.")
    calls = [*tweet.look_up, call("retweet", tweet_id=tweet.id)]
    return scene.ask(text, calls, scene.pick(answers).format(tweet.id), which, subject=tweet.id)


def _comment(scene: SocialScene, tweet: TweetRef) -> Request:
    which, content = scene.which(tweet), comment_text(scene.draw)
    saying = gaps.saying(scene.draw, content, "comment", "reply")
    text = scene.say(
        f"leave a comment on {which}{saying}",
        f"Under {which}, add a comment{saying}.",
        f"I can't let {which} go unanswered. Leave a comment{saying}.",
        f"reply to {which} with a comment{saying}",
    )
    return comment_request(scene, text, tweet, content, *scene.draw.sample((which, saying), 2))


def comment_request(scene: SocialScene, text: str, tweet: TweetRef, content: str, *details: Detail) -> Request:
    """The request with this `text` to comment `content` on a tweet."""
    calls = [*tweet.look_up, call("comment", tweet_id=tweet.id, comment_content=content)]
    return scene.ask(text, calls, _commented(scene, tweet, content), *details, subject=tweet.id)


def _commented(scene: SocialScene, tweet: TweetRef, text: str) -> str:
    answers = ("I've commented {} on tweet {}.", "Your comment {} is now under tweet {}.")
    return scene.pick(answers).format(quoted(text), tweet.id)
