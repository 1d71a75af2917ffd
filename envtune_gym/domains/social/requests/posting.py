"""Requests that post a tweet, or add a mention to one."""

from typing import Any

from envtune_gym.authoring import Call, Request, call, prerequisite
from envtune_gym.domains.social.initial_state import TAGS, tweet_text
from envtune_gym.domains.social.requests import gaps
from envtune_gym.domains.social.scene import SocialScene
from envtune_gym.domains.social.tools import Tweet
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
    extras, arguments = sample_extras(scene)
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
    original, text = scene.pick_tweet(lambda tweet: tweet["tags"]), tweet_text(scene.draw)
    if original is None:
        return None
    wording = scene.draw.say(
        f"Tweet {quoted(text)}, and give it the same hashtag as {{tweet}}, kept out of the text.",
        f"I like the hashtag on {{tweet}}. Attach it to a new tweet of mine whose text is just {quoted(text)}.",
        f"Post a tweet that says {quoted(text)}. Apart from the text, give it the hashtag of {{tweet}}.",
    )
    tags = list(scene.state.tweets[original.id]["tags"])
    return Request(
        wording.format(tweet=original.phrase),
        [*original.fetch, call("post_tweet", content=text, tags=tags)],
        gap=scene.tweet_gap(original, wording),
        withhold=("post_tweet",),
        answer=posted_answer(scene, text, tags=tags),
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


def mention_in_that(scene: SocialScene) -> Request | None:
    """Add a mention to the user's tweet that was just talked about."""
    tweet = scene.subject_tweet
    if tweet is None or tweet["username"] != scene.user.username:
        return None
    return _mention(scene, tweet, "that tweet")


def _post(scene: SocialScene, wording: str, **extras: list[str]) -> Request:
    """The request to post a tweet. `wording` has `{}` where its text goes."""
    text = tweet_text(scene.draw)
    return Request(
        wording.format(saying(scene, text)),
        [call("post_tweet", content=text, **extras)],
        gap=gaps.which_text(scene.draw, wording.format(""), text, "tweet", "post", "share"),
        withhold=("post_tweet",),
        subject=scene.state.next_tweet_id,
        answer=posted_answer(scene, text, **extras),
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
        gap=gaps.which_account(scene.draw, wording, name),
        withhold=("mention",),
        subject=tweet["id"],
        answer=answer.format(name, tweet["id"]),
    )


def saying(scene: SocialScene, text: str) -> str:
    return scene.draw.choice((" that says {}", ", saying {}", " that reads {}")).format(quoted(text))


def posted_answer(scene: SocialScene, text: str, **extras: list[str]) -> str:
    attached = [item for items in extras.values() for item in items]
    answers = ("I've posted {0}{1}.", "Your tweet {0} is posted{1}.", "I posted {0} as tweet {2}{1}.")
    with_extras = f", with {listing(attached)}" if attached else ""
    return scene.draw.choice(answers).format(quoted(text), with_extras, scene.state.next_tweet_id)


def sample_extras(scene: SocialScene) -> tuple[str, dict[str, Any]]:
    """Random hashtags, mentions or both: as the user says them, and as arguments."""
    tag_count, name_count = scene.draw.choice(((1, 0), (2, 0), (3, 0), (0, 1), (1, 1), (2, 1), (1, 2)))
    tags = [f"#{tag}" for tag in scene.draw.words(TAGS, tag_count)]
    names = [f"@{name}" for name in scene.draw.sample(scene.people(), name_count)]
    said = [f"the hashtag{'s' * (tag_count > 1)} {listing(tags)}"] if tags else []
    if names:
        said.append(f"{'mentions' if name_count > 1 else 'a mention'} of {listing(names)}")
    return " plus ".join(said), {key: items for key, items in (("tags", tags), ("mentions", names)) if items}
