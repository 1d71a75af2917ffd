"""Kinds of request that post, retweet, comment or mention."""

from dataclasses import replace
from typing import Any

from envtune_gym.authoring import Call, Request, SharedValue, call, prerequisite
from envtune_gym.domains.social import gaps
from envtune_gym.domains.social.scene import Named, SocialScene
from envtune_gym.domains.social.tools import Tweet
from envtune_gym.domains.social.worlds import TAGS, comment_text, tweet_text
from envtune_gym.generation.wording import listing, quoted


def post(scene: SocialScene) -> Request | None:
    """Post a plain tweet."""
    wording = scene.draw.say(
        "Post a tweet{}.",
        "I'd like to send a tweet{}.",
        "Put out a new tweet for me{}.",
        "Can you post a new tweet{}?",
        "Please publish a tweet on my account{}.",
        "I want to put up a tweet{}.",
    )
    return _post(scene, wording)


def post_with_extras(scene: SocialScene) -> Request | None:
    """Post a tweet with hashtags, mentions or both."""
    extras, arguments = _extras(scene)
    wording = scene.draw.say(
        f"Post a tweet{{}}. Give it {extras}, kept out of the text itself.",
        f"I'd like to send a tweet{{}}. Separately from the text, attach {extras}.",
        f"Put out a new tweet for me{{}}. It should carry {extras}, but not as part of the wording.",
        f"Can you post a new tweet{{}}? Add {extras}, apart from the text.",
        f"Please publish a tweet on my account{{}}. Include {extras}, but not inside the text.",
        f"I want to put up a tweet{{}}. Attach {extras}, and keep the text free of that.",
    )
    return _post(scene, wording, **arguments)


def post_with_same_tag(scene: SocialScene) -> Request | None:
    """Post a tweet with the hashtag of someone else's."""
    model, text = scene.tweet(lambda tweet: tweet["tags"]), tweet_text(scene.draw)
    if model is None:
        return None
    wording = scene.draw.say(
        f"Tweet {quoted(text)}, and give it the same hashtag as {{tweet}}, kept out of the text.",
        f"I like the hashtag on {{tweet}}. Attach it to a new tweet of mine whose text is just {quoted(text)}.",
        f"Post a tweet that says {quoted(text)}. Apart from the text, give it the hashtag of {{tweet}}.",
    )
    tags = list(scene.state.tweets[model.id]["tags"])
    return Request(
        wording.format(tweet=model.phrase),
        [
            *(model.look_up or [prerequisite("get_tweet", tweet_id=model.id)]),
            call("post_tweet", content=text, tags=tags),
        ],
        scene.unnamed(model, wording),
        ("post_tweet",),
        answer=_posted(scene, text, tags=tags),
    )


def retweet(scene: SocialScene) -> Request | None:
    """Retweet a tweet."""
    tweet = scene.tweet(scene.can_retweet)
    return _retweet(scene, tweet) if tweet else None


def comment(scene: SocialScene) -> Request | None:
    """Comment on a tweet."""
    tweet = scene.tweet()
    return _comment(scene, tweet) if tweet else None


def comment_if_first(scene: SocialScene) -> Request | None:
    """Choose between a comment and a retweet by whether a tweet has comments."""
    if scene.level < 2:
        return None
    busy = scene.draw.chance(0.5)
    tweet = scene.tweet(
        lambda tweet: scene.can_retweet(tweet) and (tweet["id"] in scene.state.comments) == busy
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
    if busy:
        act, answer = call("retweet", tweet_id=tweet.id), "It already has comments, so I retweeted it."
    else:
        act = call("comment", tweet_id=tweet.id, comment_content=text)
        answer = f"The thread was empty. {_commented(scene, tweet, text)}"
    return Request(
        wording.format(tweet=tweet.phrase),
        [*tweet.look_up, prerequisite("get_tweet_comments", tweet_id=tweet.id), act],
        scene.unnamed(tweet, wording),
        (act.name,),
        subject=tweet.id,
        answer=answer,
    )


def mention_in_own(scene: SocialScene) -> Request | None:
    """Add a mention to one of the user's tweets."""
    username = scene.user.username
    own = scene.tweets_by(username)
    if scene.level and scene.draw.chance(0.6):
        look_up = prerequisite("get_user_tweets", username=username)
        return _mention(scene, own[-1], f"the latest tweet from my account ({username})", look_up)
    tweet = scene.draw.choice(own)
    return _mention(scene, tweet, f"my tweet {tweet['id']}")


def retweet_that(scene: SocialScene) -> Request | None:
    """Retweet that tweet."""
    tweet = scene.that()
    return _retweet(scene, tweet) if tweet and scene.can_retweet(scene.state.tweets[tweet.id]) else None


def comment_on_that(scene: SocialScene) -> Request | None:
    """Comment on that tweet."""
    tweet, thread = scene.that(), scene.state.comments.get(scene.subject, ())
    if tweet is None or any(earlier["username"] == scene.user.username for earlier in thread):
        return None
    return _comment(scene, tweet)


def mention_in_that(scene: SocialScene) -> Request | None:
    """Add a mention to that tweet of the user's."""
    tweet = scene.that_tweet
    if tweet is None or tweet["username"] != scene.user.username:
        return None
    return _mention(scene, tweet, "that tweet")


def retweet_their_latest(scene: SocialScene) -> Request | None:
    """Retweet the latest tweet of that account."""
    theirs = scene.tweets_by(scene.subject)
    if not theirs or not scene.can_retweet(theirs[-1]):
        return None
    phrase = scene.draw.choice(("the latest tweet from that account", "that account's most recent tweet"))
    tweet = Named(
        theirs[-1]["id"], scene.subject, phrase, [prerequisite("get_user_tweets", username=scene.subject)]
    )
    return replace(_retweet(scene, tweet), gap=None)


def announce(scene: SocialScene, fact: SharedValue) -> Request | None:
    """Post a tweet that reports it."""
    dictated, text = fact.message(scene.draw)
    request = scene.draw.say(
        f"Tweet {dictated}.",
        f"Post a tweet that says {dictated}.",
        f"I'd like a new tweet on my account: {dictated}.",
        f"Please publish a tweet reading {dictated}.",
    )
    arguments: dict[str, Any] = {}
    if scene.draw.chance(0.4):
        extras, arguments = _extras(scene)
        request += f" Give it {extras}, kept out of the text itself."
    return Request(
        request,
        [call("post_tweet", content=text, **arguments)],
        withhold=("post_tweet",),
        subject=scene.state.next_tweet_id,
        answer=_posted(scene, text, **arguments),
    )


def reply_with(scene: SocialScene, fact: SharedValue) -> Request | None:
    """Report it in a comment on a tweet."""
    tweet = scene.tweet()
    if tweet is None:
        return None
    dictated, text = fact.message(scene.draw)
    wording = scene.draw.say(
        f"Under {{tweet}}, leave the comment {dictated}.",
        f"Comment on {{tweet}} with {dictated}.",
        f"I'd like to answer {{tweet}} with the comment {dictated}.",
        f"Please add a comment to {{tweet}} that reads {dictated}.",
    )
    return Request(
        wording.format(tweet=tweet.phrase),
        [*tweet.look_up, call("comment", tweet_id=tweet.id, comment_content=text)],
        scene.unnamed(tweet, wording),
        ("comment",),
        subject=tweet.id,
        answer=_commented(scene, tweet, text),
    )


def _post(scene: SocialScene, wording: str, **extras: list[str]) -> Request:
    """`wording` has `{}` where the tweet's text may go."""
    text = tweet_text(scene.draw)
    return Request(
        wording.format(_saying(scene, text)),
        [call("post_tweet", content=text, **extras)],
        gaps.tweet_text(scene.draw, wording.format(""), text),
        ("post_tweet",),
        subject=scene.state.next_tweet_id,
        answer=_posted(scene, text, **extras),
    )


def _retweet(scene: SocialScene, tweet: Named) -> Request:
    wording = scene.draw.say(
        "Retweet {tweet}.",
        "My followers should see {tweet}. Please retweet it.",
        "Can you give {tweet} a retweet from me?",
        "I'd like to retweet {tweet}.",
        "Please retweet {tweet} for me.",
        "I want {tweet} retweeted from my account.",
    )
    answer = scene.draw.choice(
        ("I've retweeted tweet {}.", "Tweet {} has been retweeted.", "You've retweeted it.")
    )
    return Request(
        wording.format(tweet=tweet.phrase),
        [*tweet.look_up, call("retweet", tweet_id=tweet.id)],
        scene.unnamed(tweet, wording),
        ("retweet",),
        subject=tweet.id,
        answer=answer.format(tweet.id),
    )


def _comment(scene: SocialScene, tweet: Named) -> Request:
    text = comment_text(scene.draw)
    wording = scene.draw.say(
        "Leave a comment on {tweet}{saying}.",
        "Under {tweet}, add a comment{saying}.",
        "I'd like to answer {tweet} with a comment{saying}.",
        "Can you put a comment under {tweet}{saying}?",
        "Please reply to {tweet} with a comment{saying}.",
        "I want a comment from me on {tweet}{saying}.",
    )
    worded = wording.replace("{saying}", _saying(scene, text))
    gap = scene.unnamed(tweet, worded) if scene.draw.chance(0.5) else None
    return Request(
        worded.format(tweet=tweet.phrase),
        [*tweet.look_up, call("comment", tweet_id=tweet.id, comment_content=text)],
        gap or gaps.comment_text(scene.draw, wording.format(tweet=tweet.phrase, saying=""), text),
        ("comment",),
        subject=tweet.id,
        answer=_commented(scene, tweet, text),
    )


def _mention(scene: SocialScene, tweet: Tweet, phrase: str, *look_up: Call) -> Request:
    name = scene.draw.choice([name for name in scene.people() if f"@{name}" not in tweet["mentions"]])
    wording = scene.draw.say(
        f"Add a mention of {{}} to {phrase}.",
        f"I forgot to mention {{}} in {phrase}. Can you add them?",
        f"Put {{}} among the mentions of {phrase}.",
        f"I'd like {phrase} to mention {{}} as well.",
        f"Please add {{}} to the mentions on {phrase}.",
        f"Could you update {phrase} so that it mentions {{}}?",
    )
    answer = scene.draw.choice(("I've added a mention of @{0} to tweet {1}.", "Tweet {1} now mentions @{0}."))
    return Request(
        wording.format(f"@{name}"),
        [*look_up, call("mention", tweet_id=tweet["id"], mentioned_usernames=[f"@{name}"])],
        gaps.account(scene.draw, wording, name),
        ("mention",),
        subject=tweet["id"],
        answer=answer.format(name, tweet["id"]),
    )


def _saying(scene: SocialScene, text: str) -> str:
    return scene.draw.choice((" that says {}", ", saying {}", " that reads {}")).format(quoted(text))


def _posted(scene: SocialScene, text: str, **extras: list[str]) -> str:
    attached = [item for items in extras.values() for item in items]
    answer = scene.draw.choice(
        ("I've posted {0}{1}.", "Your tweet {0} is posted{1}.", "I posted {0} as tweet {2}{1}.")
    )
    return answer.format(
        quoted(text), f", with {listing(attached)}" if attached else "", scene.state.next_tweet_id
    )


def _commented(scene: SocialScene, tweet: Named, text: str) -> str:
    answers = ("I've commented {} on tweet {}.", "Your comment {} is now under tweet {}.")
    return scene.draw.choice(answers).format(quoted(text), tweet.id)


def _extras(scene: SocialScene) -> tuple[str, dict[str, Any]]:
    """Hashtags, mentions or both: as the user says them, and as arguments."""
    tag_count, name_count = scene.draw.choice(((1, 0), (2, 0), (3, 0), (0, 1), (1, 1), (2, 1), (1, 2)))
    tags = [f"#{tag}" for tag in scene.draw.words(TAGS, tag_count)]
    names = [f"@{name}" for name in scene.draw.sample(scene.people(), name_count)]
    said = [f"the hashtag{'s' * (tag_count > 1)} {listing(tags)}"] if tags else []
    if names:
        said.append(f"{'mentions' if name_count > 1 else 'a mention'} of {listing(names)}")
    return " plus ".join(said), {key: items for key, items in (("tags", tags), ("mentions", names)) if items}
