"""Requests that follow or unfollow accounts."""

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.social.requests import gaps
from envtune_gym.domains.social.scene import SocialScene
from envtune_gym.generation.wording import listing


def follow(scene: SocialScene) -> Request | None:
    """Follow someone."""
    if not scene.not_followed():
        return None
    name, wording = scene.draw.choice(scene.not_followed()), _follow_wording(scene)
    return Request(
        wording.format(name),
        [call("follow_user", username_to_follow=name)],
        gap=gaps.which_account(scene.draw, wording, name),
        withhold=("follow_user",),
        subject=name,
        answer=_followed_answer(scene, name),
    )


def unfollow(scene: SocialScene) -> Request | None:
    """Unfollow someone, given by their username or by a first name that only one has."""
    draw, following = scene.draw, scene.state.following
    if len(following) < 2:
        return None
    name, wording = draw.choice(following), _unfollow_wording(scene)
    first = name.partition("_")[0]
    namesakes = [other for other in following if other.startswith(f"{first}_")]
    gap, action = gaps.which_account(draw, wording, name), call("unfollow_user", username_to_unfollow=name)
    # A first name alone would be taken to mean a user or a tweet's author who came up before.
    if scene.level and not any(other.startswith(f"{first}_") for other in scene.mentioned_users):
        if len(namesakes) == 1 and draw.chance(0.4):
            text, calls = wording.format(first.title()), [prerequisite("list_all_following"), action]
            return Request(text, calls, withhold=("unfollow_user",), answer=_unfollowed_answer(scene, name))
        if len(namesakes) > 1 and not scene.any_tweet_mentioned:
            gap = gaps.ACCOUNT.gap(draw, wording.format(first.title()), name, ["which one", first])
    answer = _unfollowed_answer(scene, name)
    return Request(wording.format(name), [action], gap=gap, withhold=("unfollow_user",), answer=answer)


def follow_author(scene: SocialScene) -> Request | None:
    """Follow whoever wrote a tweet."""
    tweet = scene.pick_tweet(lambda tweet: tweet["username"] not in scene.state.following, anonymous=True)
    if tweet is None:
        return None
    wording = _follow_wording(scene, "").format(_author_phrase(scene))
    return Request(
        wording.format(tweet=tweet.phrase),
        [*tweet.fetch, call("follow_user", username_to_follow=tweet.author)],
        gap=scene.tweet_gap(tweet, wording),
        withhold=("follow_user",),
        subject=tweet.author,
        answer=f"That tweet is by {tweet.author}. {_followed_answer(scene, 'them')}",
    )


def follow_commenter(scene: SocialScene) -> Request | None:
    """Follow whoever commented first on a tweet."""
    threads, not_followed = scene.state.comments, scene.not_followed()
    first = {tweet_id: thread[0]["username"] for tweet_id, thread in threads.items()}
    tweet = scene.pick_tweet(lambda tweet: first.get(tweet["id"]) in not_followed)
    if tweet is None:
        return None
    wording = scene.draw.say(
        "Follow whoever wrote the first comment listed under {tweet}.",
        "Look at the comments on {tweet}, and follow the person at the top of the list.",
        "I'd like to follow the first commenter shown for {tweet}.",
        "Can you follow the author of the first comment on {tweet}?",
        "Please follow the person whose comment comes first under {tweet}.",
        "I want to follow whoever left the first reply to {tweet}.",
    )
    calls = [
        *tweet.look_up,
        prerequisite("get_tweet_comments", tweet_id=tweet.id),
        call("follow_user", username_to_follow=first[tweet.id]),
    ]
    answer = f"The first comment is by {first[tweet.id]}. {_followed_answer(scene, 'them')}"
    gap = scene.tweet_gap(tweet, wording)
    return Request(wording.format(tweet=tweet.phrase), calls, gap=gap, withhold=("follow_user",), answer=answer)


def follow_hashtag(scene: SocialScene) -> Request | None:
    """Follow everyone who has used a hashtag."""
    tweets = list(scene.state.tweets.values())
    tags = scene.draw.choice(tweets)["tags"]
    authors = dict.fromkeys(tweet["username"] for tweet in tweets if tags and tags[0] in tweet["tags"])
    new = [name for name in authors if name not in scene.state.following]
    if scene.user.username in authors or not 1 <= len(new) <= 3:
        return None
    wording = scene.draw.say(
        "Make sure that I follow everyone who has tweeted with {}.",
        "Follow all the people who used {} in a tweet, unless I already do.",
        "Can you follow everybody who has posted with {}?",
        "I'd like to follow all the accounts that tweeted with {}.",
        "Please follow each person who has a tweet with {}.",
        "I want to be following anyone whose tweets carry {}.",
    )
    calls = [
        prerequisite("search_tweets", keyword=tags[0]),
        *(call("follow_user", username_to_follow=name) for name in new),
    ]
    vague = wording.format("another hashtag" if scene.any_tweet_mentioned else "the hashtag")
    return Request(
        wording.format(f"the hashtag {tags[0]}"),
        calls,
        gap=gaps.which_keyword(scene.draw, vague, tags[0]),
        withhold=("follow_user",),
        answer=_followed_answer(scene, listing(new)),
    )


def follow_by_activity(scene: SocialScene) -> Request | None:
    """Choose whom to follow by their statistics."""
    if scene.level < 2 or len(scene.not_followed()) < 2:
        return None
    one, other = scene.draw.sample(scene.not_followed(), 2)
    count = len(scene.state.retweets[one])
    limit = count - scene.draw.randint(1, 2) if scene.draw.chance(0.5) else count + scene.draw.randint(0, 1)
    if limit < 2:
        return None
    text = scene.draw.say(
        f"If {one} has made more than {limit} retweets, follow them. Otherwise follow {other}.",
        f"Follow {one} if their retweet count is above {limit}, and {other} if it isn't.",
        f"Check whether {one} has retweeted more than {limit} times. If so, follow them; if not, {other}.",
    )
    chosen = one if count > limit else other
    calls = [prerequisite("get_user_stats", username=one), call("follow_user", username_to_follow=chosen)]
    answer = f"The retweet count of {one} is {count}. {_followed_answer(scene, chosen)}"
    return Request(text, calls, withhold=("follow_user",), answer=answer)


def follow_that_author(scene: SocialScene) -> Request | None:
    """Follow or unfollow the author of the tweet that was just talked about."""
    tweet = scene.subject_tweet
    if tweet is None or tweet["username"] == scene.user.username:
        return None
    name = tweet["username"]
    if name in scene.state.following:
        wording, answer = _unfollow_wording(scene, ""), _unfollowed_answer(scene, name)
        action = call("unfollow_user", username_to_unfollow=name)
    else:
        wording, answer = _follow_wording(scene, ""), _followed_answer(scene, name)
        action = call("follow_user", username_to_follow=name)
    calls = [action] if scene.has_seen(tweet) else [prerequisite("get_tweet", tweet_id=tweet["id"]), action]
    text = wording.format(_author_phrase(scene).format(tweet="that tweet"))
    return Request(text, calls, withhold=(action.name,), answer=answer)


def _author_phrase(scene: SocialScene) -> str:
    return scene.draw.choice(
        ("the author of {tweet}", "whoever wrote {tweet}", "the person who posted {tweet}")
    )


def _follow_wording(scene: SocialScene, where: str = " on Twitter") -> str:
    return scene.draw.say(
        f"Follow {{}}{where}.",
        f"I'd like to start following {{}}{where}.",
        "Add {} to the Twitter accounts that I follow.",
        f"Can you follow {{}}{where} for me?",
        f"Please follow {{}}{where}.",
        f"I want to be following {{}}{where}.",
    )


def _unfollow_wording(scene: SocialScene, where: str = " on Twitter") -> str:
    return scene.draw.say(
        f"Unfollow {{}}{where}.",
        f"I'd like to stop following {{}}{where}.",
        "Take {} off the list of Twitter accounts that I follow.",
        f"Can you unfollow {{}}{where} for me?",
        f"Please unfollow {{}}{where}.",
        f"I no longer want to follow {{}}{where}.",
    )


def _followed_answer(scene: SocialScene, who: str) -> str:
    answers = ("You're now following {}.", "I've followed {} for you.", "You now follow {}.")
    return scene.draw.choice(answers).format(who)


def _unfollowed_answer(scene: SocialScene, who: str) -> str:
    return scene.draw.choice(("I've unfollowed {}.", "You no longer follow {}.")).format(who)
