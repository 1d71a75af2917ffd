"""Requests that post a tweet, or add a mention to one."""

from typing import Any

from envtune_gym.authoring import Call, Request, call, prerequisite
from envtune_gym.domains.social.initial_state import TAGS, tweet_text
from envtune_gym.domains.social.requests import gaps
from envtune_gym.domains.social.scene import SocialScene
from envtune_gym.domains.social.tools import Tweet
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import listing, quoted


def post(scene: SocialScene) -> Request:
    """Post a plain tweet."""
    content = tweet_text(scene.draw)
    saying = gaps.saying(scene.draw, content, "tweet", "post", "share")
    return post_request(scene, _post_wording(scene, saying), content, saying)


def post_with_extras(scene: SocialScene) -> Request:
    """Post a tweet with hashtags, mentions or both."""
    content, (extras, arguments) = tweet_text(scene.draw), sample_extras(scene)
    saying = gaps.saying(scene.draw, content, "tweet", "post", "share")
    attach = scene.draw.say(
        f"Add {extras} too, but not in the text itself.",
        f"I'd also like {extras} on it, separate from the text.",
        f"Oh, and attach {extras}, without changing the wording.",
        f"It needs {extras} as well, just not inside the text.",
    )
    return post_request(scene, f"{_post_wording(scene, saying)} {attach}", content, saying, **arguments)


def post_with_same_tag(scene: SocialScene) -> Request:
    """Post a tweet with the hashtag of someone else's."""
    original, content = scene.pick_tweet(lambda tweet: tweet["tags"]), tweet_text(scene.draw)
    which, tags = scene.which(original), list(scene.state.tweets[original.id]["tags"])
    text = scene.draw.say(
        f'Tweet "{content}", and give it the same hashtag as {which}, kept out of the text.',
        f'I like the hashtag on {which}. Tweet "{content}" and attach that tag, without changing the text.',
        f'Post a tweet that says "{content}". Apart from the text, give it the hashtag of {which}.',
    )
    calls = [*original.fetch, call("post_tweet", content=content, tags=tags)]
    return scene.ask(text, calls, _posted(scene, content, tags=tags), which)


def mention_in_own(scene: SocialScene) -> Request:
    """Add a mention to one of the user's tweets."""
    username = scene.user.username
    own = scene.tweets_by(username)
    if scene.level and scene.draw.chance(0.6):
        look_up = prerequisite("get_user_tweets", username=username)
        return _mention(scene, own[-1], f"my latest tweet (I'm {username})", look_up)
    tweet = scene.pick(own)
    return _mention(scene, tweet, f"my tweet {tweet['id']}")


def mention_in_that(scene: SocialScene) -> Request:
    """Add a mention to the user's tweet that was just talked about."""
    require(scene.subject_tweet["username"] == scene.user.username)
    return _mention(scene, scene.subject_tweet, "that tweet")


def post_request(scene: SocialScene, text: str, content: str, *details: Detail, **extras: list[str]) -> Request:
    """The request with this `text` to tweet `content`."""
    calls, answer = [call("post_tweet", content=content, **extras)], _posted(scene, content, **extras)
    return scene.ask(text, calls, answer, *details, subject=scene.state.next_tweet_id)


def _post_wording(scene: SocialScene, saying: Detail) -> str:
    return scene.say(
        f"post a tweet{saying}",
        f"I've been quiet on Twitter lately. Put out a tweet for me{saying}.",
        f"I'd like to send a tweet{saying}.",
        f"put up a new tweet{saying}",
    )


def _mention(scene: SocialScene, tweet: Tweet, phrase: str, *look_up: Call) -> Request:
    name = scene.pick([name for name in scene.people() if f"@{name}" not in tweet["mentions"]])
    who, number = gaps.account(scene.draw, name, f"@{name}"), tweet["id"]
    text = scene.say(
        f"get {phrase} to mention {who} too",
        f"I forgot to mention {who} in {phrase}. Can you add them?",
        f"I really should have mentioned {who} in {phrase}. Please add them now.",
        f"add {who} to the mentions on {phrase}",
    )
    calls = [*look_up, call("mention", tweet_id=number, mentioned_usernames=[f"@{name}"])]
    answers = (f"I've added a mention of @{name} to tweet {number}.", f"Tweet {number} now mentions @{name}.")
    return scene.ask(text, calls, answers, who, subject=number)


def _posted(scene: SocialScene, text: str, **extras: list[str]) -> str:
    attached = [item for items in extras.values() for item in items]
    answers = ("I've posted {0}{1}.", "Your tweet {0} is posted{1}.", "I posted {0} as tweet {2}{1}.")
    with_extras = f", with {listing(attached)}" if attached else ""
    return scene.pick(answers).format(quoted(text), with_extras, scene.state.next_tweet_id)


def sample_extras(scene: SocialScene) -> tuple[str, dict[str, Any]]:
    """Random hashtags, mentions or both: as the user says them, and as arguments."""
    tag_count, name_count = scene.pick(((1, 0), (2, 0), (3, 0), (0, 1), (1, 1), (2, 1), (1, 2)))
    tags = [f"#{tag}" for tag in scene.draw.words(TAGS, tag_count)]
    names = [f"@{name}" for name in scene.draw.sample(scene.people(), name_count)]
    said = [f"the hashtag{'s' * (tag_count > 1)} {listing(tags)}"] if tags else []
    if names:
        said.append(f"{'mentions' if name_count > 1 else 'a mention'} of {listing(names)}")
    return ", plus ".join(said), {key: items for key, items in (("tags", tags), ("mentions", names)) if items}
