"""Kinds of request that post, retweet, comment or mention."""

from typing import Any

from envtune_gym.domains.social.scene import Timeline, nameless
from envtune_gym.domains.social.tools import Tweet
from envtune_gym.domains.social.worlds import TAGS, comment_text, tweet_text
from envtune_gym.generation.request import Request, SharedValue, call, means, wordless
from envtune_gym.generation.wording import listing, quoted

_UNSAID = "some words that I have in mind"


def post(scene: Timeline) -> Request | None:
    """Post a plain tweet."""
    text = tweet_text(scene.draw)
    wording = scene.draw.say(
        "Post a tweet that says {}.",
        "I'd like to tweet {}, with nothing added.",
        "Put out a new tweet for me, saying {}.",
        "Publish {} on my Twitter timeline.",
    )
    return Request(
        wording.format(quoted(text)),
        [call("post_tweet", content=text)],
        wordless(scene.draw, wording.format(_UNSAID), text),
        ("post_tweet",),
        subject=scene.domain.next_tweet_id,
    )


def post_with_extras(scene: Timeline) -> Request | None:
    """Post a tweet with hashtags, mentions or both."""
    text = tweet_text(scene.draw)
    extras, arguments = _extras(scene)
    wording = scene.draw.say(
        "Tweet {text}. Give it {extras}, kept out of the text itself.",
        "I want to post a tweet whose text is exactly {text}. Separately from that text, attach {extras}.",
        "New tweet, please: {text}. It should carry {extras}, but not as part of the wording.",
        "Publish a tweet reading {text}, and alongside the text rather than inside it, include {extras}.",
    )
    return Request(
        wording.format(text=quoted(text), extras=extras),
        [call("post_tweet", content=text, **arguments)],
        wordless(scene.draw, wording.format(text=_UNSAID, extras=extras), text),
        ("post_tweet",),
        subject=scene.domain.next_tweet_id,
    )


def post_with_same_tag(scene: Timeline) -> Request | None:
    """Post a tweet with the hashtag of someone else's."""
    model, text = scene.tweet(lambda tweet: tweet["tags"]), tweet_text(scene.draw)
    if model is None:
        return None
    wording = scene.draw.say(
        "Tweet {text}, and give it the same hashtag as {model}, kept out of the text.",
        "I like the hashtag on {model}. Attach it to a new tweet of mine whose text is just {text}.",
        "Post a tweet that says {text}. Separately from the text, tag it with the hashtag of {model}.",
        "Borrow the hashtag from {model} for a new tweet of mine, and let its text be only {text}.",
    )
    calls = [
        *(model.look_up or [means("get_tweet", tweet_id=model.id)]),
        call("post_tweet", content=text, tags=list(scene.domain.tweets[model.id]["tags"])),
    ]
    return Request(
        wording.format(text=quoted(text), model=model.phrase),
        calls,
        model.unnamed(wording.format(text=quoted(text), model="a tweet that I saw the other day")),
        ("post_tweet",),
    )


def retweet(scene: Timeline) -> Request | None:
    """Retweet a tweet."""
    tweet = scene.tweet(scene.can_retweet)
    if tweet is None:
        return None
    wording = scene.draw.say(
        "Retweet {}.",
        "My followers should see {}. Please retweet it.",
        "Can you give {} a retweet from me?",
        "Boost {} with a retweet.",
    )
    return Request(
        wording.format(tweet.phrase),
        [*tweet.look_up, call("retweet", tweet_id=tweet.id)],
        tweet.unnamed(wording.format("a tweet that I saw the other day")),
        ("retweet",),
        subject=tweet.id,
    )


def comment(scene: Timeline) -> Request | None:
    """Comment on a tweet."""
    tweet, text = scene.tweet(), comment_text(scene.draw)
    if tweet is None:
        return None
    wording = scene.draw.say(
        "Comment on {tweet} with {text}.",
        "Under {tweet}, leave a comment that says {text}.",
        "I'd like to answer {tweet} with a comment: {text}.",
        "Chime in beneath {tweet} by commenting {text}.",
    )
    gap = tweet.unnamed(wording.format(tweet="a certain tweet", text=quoted(text)))
    if scene.draw.chance(0.5):
        gap = wordless(scene.draw, wording.format(tweet=tweet.phrase, text=_UNSAID), text)
    return Request(
        wording.format(tweet=tweet.phrase, text=quoted(text)),
        [*tweet.look_up, call("comment", tweet_id=tweet.id, comment_content=text)],
        gap,
        ("comment",),
        subject=tweet.id,
    )


def comment_if_first(scene: Timeline) -> Request | None:
    """Choose between a comment and a retweet by whether a tweet has comments."""
    busy = scene.draw.chance(0.5)
    tweet = scene.tweet(
        lambda tweet: scene.can_retweet(tweet) and (tweet["id"] in scene.domain.comments) == busy
    )
    if tweet is None or scene.level < 2:
        return None
    text = comment_text(scene.draw)
    wording = scene.draw.say(
        "If nobody has commented on {tweet} yet, comment {text} on it. Otherwise just retweet it.",
        "Does {tweet} have any comments? Retweet it if so; if not, leave the comment {text} instead.",
        "I want to be the first to comment on {tweet}, with {text}. If I'm too late, retweet it instead.",
        "Should {tweet} still lack comments, write {text} under it, or else settle for a retweet.",
    )
    act = (
        call("retweet", tweet_id=tweet.id) if busy else call("comment", tweet_id=tweet.id, comment_content=text)
    )
    calls = [*tweet.look_up, means("get_tweet_comments", tweet_id=tweet.id), act]
    text = wording.format(tweet=tweet.phrase, text=quoted(text))
    return Request(text, calls, withhold=(act.name,), subject=tweet.id)


def mention_in_own(scene: Timeline) -> Request | None:
    """Add a mention to one of the user's tweets."""
    own = scene.tweets_by(scene.user.username)
    if scene.level and scene.draw.chance(0.6):
        tweet, look_up = own[-1], [means("get_user_tweets", username=scene.user.username)]
        phrase = f"the latest tweet from my account, {scene.user.username}"
    else:
        tweet, look_up = scene.draw.choice(own), []
        phrase = f"my tweet {tweet['id']}"
    name = _unmentioned(scene, tweet)
    wording = scene.draw.say(
        "Add a mention of {name} to {tweet}.",
        "I forgot to mention {name} in {tweet}. Can you add them?",
        "Please see that {name} is among the mentions of {tweet}.",
        "Retroactively mention {name} in {tweet}.",
    )
    return Request(
        wording.format(name=f"@{name}", tweet=phrase),
        [*look_up, call("mention", tweet_id=tweet["id"], mentioned_usernames=[f"@{name}"])],
        nameless(wording.format(name="a friend of mine", tweet=phrase), name),
        ("mention",),
        subject=tweet["id"],
    )


def retweet_that(scene: Timeline) -> Request | None:
    """Retweet that tweet."""
    if scene.that_tweet is None or not scene.can_retweet(scene.that_tweet):
        return None
    text = scene.draw.say(
        "Now retweet that tweet.",
        "That tweet deserves a wider audience, so retweet it.",
        "Give the same tweet a retweet, please.",
        "Amplify that tweet by retweeting it.",
    )
    return Request(
        text, [call("retweet", tweet_id=scene.subject)], withhold=("retweet",), subject=scene.subject
    )


def comment_on_that(scene: Timeline) -> Request | None:
    """Comment on that tweet."""
    text = comment_text(scene.draw)
    thread = scene.domain.comments.get(scene.subject, ())
    if scene.that_tweet is None or any(earlier["username"] == scene.user.username for earlier in thread):
        return None
    wording = scene.draw.say(
        "Now comment on that tweet with {}.",
        "Under the same tweet, add a comment that says {}.",
        "That tweet could do with a comment from me: {}.",
        "Append a comment to that tweet, namely {}.",
    )
    calls = [call("comment", tweet_id=scene.subject, comment_content=text)]
    gap = wordless(scene.draw, wording.format(_UNSAID), text)
    return Request(wording.format(quoted(text)), calls, gap, ("comment",), subject=scene.subject)


def mention_in_that(scene: Timeline) -> Request | None:
    """Add a mention to that tweet of the user's."""
    tweet = scene.that_tweet
    if tweet is None or tweet["username"] != scene.user.username:
        return None
    name = _unmentioned(scene, tweet)
    wording = scene.draw.say(
        "Oh, and add a mention of {} to that tweet.",
        "That tweet should mention {} as well. Please add them to it.",
        "Can you put {} among the mentions of that tweet?",
        "I overlooked {}, who belongs in that tweet's mentions.",
    )
    calls = [call("mention", tweet_id=tweet["id"], mentioned_usernames=[f"@{name}"])]
    gap = nameless(wording.format("a friend of mine"), name)
    return Request(wording.format(f"@{name}"), calls, gap, ("mention",), subject=tweet["id"])


def retweet_their_latest(scene: Timeline) -> Request | None:
    """Retweet the latest tweet of that account."""
    theirs = scene.tweets_by(scene.subject)
    if not theirs or not scene.can_retweet(theirs[-1]):
        return None
    text = scene.draw.say(
        "Retweet the latest tweet from that account.",
        "Now give that account's most recent tweet a retweet.",
        "Whatever that account tweeted last, I'd like to retweet it.",
        "That account's newest tweet merits a retweet from me.",
    )
    calls = [means("get_user_tweets", username=scene.subject), call("retweet", tweet_id=theirs[-1]["id"])]
    return Request(text, calls, withhold=("retweet",), subject=theirs[-1]["id"])


def announce(scene: Timeline, fact: SharedValue) -> Request | None:
    """Post a tweet that reports it."""
    dictated, text = fact.message(scene.draw)
    request = scene.draw.say(
        f"Tweet {dictated}.",
        f"Post a tweet that says {dictated}.",
        f"I'd like a new tweet on my account: {dictated}.",
        f"Publish on Twitter {dictated}.",
    )
    arguments: dict[str, Any] = {}
    if scene.draw.chance(0.4):
        extras, arguments = _extras(scene)
        request += f" Give it {extras}, kept out of the text itself."
    calls = [call("post_tweet", content=text, **arguments)]
    return Request(request, calls, withhold=("post_tweet",), subject=scene.domain.next_tweet_id)


def reply_with(scene: Timeline, fact: SharedValue) -> Request | None:
    """Report it in a comment on a tweet."""
    tweet = scene.tweet()
    if tweet is None:
        return None
    dictated, text = fact.message(scene.draw)
    wording = scene.draw.say(
        "Under {tweet}, leave the comment {text}.",
        "Comment on {tweet} with {text}.",
        "I'd like to answer {tweet} with the comment {text}.",
        "Chime in beneath {tweet} by commenting {text}.",
    )
    return Request(
        wording.format(tweet=tweet.phrase, text=dictated),
        [*tweet.look_up, call("comment", tweet_id=tweet.id, comment_content=text)],
        tweet.unnamed(wording.format(tweet="a certain tweet", text=dictated)),
        ("comment",),
        subject=tweet.id,
    )


def _extras(scene: Timeline) -> tuple[str, dict[str, Any]]:
    """Hashtags, mentions or both: as the user says them, and as arguments."""
    tag_count, name_count = scene.draw.choice(((1, 0), (2, 0), (3, 0), (0, 1), (1, 1), (2, 1), (1, 2)))
    tags = [f"#{tag}" for tag in scene.draw.words(TAGS, tag_count)]
    names = [f"@{name}" for name in scene.draw.sample(scene.people(), name_count)]
    said = [f"the hashtag{'s' * (tag_count > 1)} {listing(tags)}"] if tags else []
    if names:
        said.append(f"{'mentions' if name_count > 1 else 'a mention'} of {listing(names)}")
    return " plus ".join(said), {key: items for key, items in (("tags", tags), ("mentions", names)) if items}


def _unmentioned(scene: Timeline, tweet: Tweet) -> str:
    return scene.draw.choice([name for name in scene.people() if f"@{name}" not in tweet["mentions"]])
