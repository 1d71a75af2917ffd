"""Kinds of request that follow or unfollow accounts."""

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.social import gaps
from envtune_gym.domains.social.scene import SocialScene
from envtune_gym.generation.wording import listing


def follow(scene: SocialScene) -> Request | None:
    """Follow someone."""
    if not scene.strangers():
        return None
    name, wording = scene.draw.choice(scene.strangers()), _following(scene)
    return Request(
        wording.format(name),
        [call("follow_user", username_to_follow=name)],
        gaps.account(scene.draw, wording, name),
        ("follow_user",),
        subject=name,
        answer=_followed(scene, name),
    )


def unfollow(scene: SocialScene) -> Request | None:
    """Unfollow someone, given by their username or by a first name that only one has."""
    draw, following = scene.draw, scene.state.following
    if len(following) < 2:
        return None
    name, wording = draw.choice(following), _unfollowing(scene)
    first = name.partition("_")[0]
    namesakes = [other for other in following if other.startswith(f"{first}_")]
    gap = gaps.account(draw, wording, name)
    # Someone of that name who came up before would be taken for the one, and so might a tweet's author.
    if scene.level and not any(other.startswith(f"{first}_") for other in scene.named):
        if len(namesakes) == 1 and draw.chance(0.4):
            return Request(
                wording.format(first.title()),
                [prerequisite("list_all_following"), call("unfollow_user", username_to_unfollow=name)],
                withhold=("unfollow_user",),
                answer=_unfollowed(scene, name),
            )
        if len(namesakes) > 1 and not scene.a_tweet_came_up:
            gap = gaps.lookalike(draw, wording.format(first.title()), name)
    calls = [call("unfollow_user", username_to_unfollow=name)]
    return Request(wording.format(name), calls, gap, ("unfollow_user",), answer=_unfollowed(scene, name))


def follow_author(scene: SocialScene) -> Request | None:
    """Follow whoever wrote a tweet."""
    tweet = scene.tweet(lambda tweet: tweet["username"] not in scene.state.following, anonymous=True)
    if tweet is None:
        return None
    wording = _following(scene, "").format(_author(scene))
    calls = [
        *(tweet.look_up or [prerequisite("get_tweet", tweet_id=tweet.id)]),
        call("follow_user", username_to_follow=tweet.author),
    ]
    return Request(
        wording.format(tweet=tweet.phrase),
        calls,
        scene.unnamed(tweet, wording),
        ("follow_user",),
        subject=tweet.author,
        answer=f"That tweet is by {tweet.author}. {_followed(scene, 'them')}",
    )


def follow_commenter(scene: SocialScene) -> Request | None:
    """Follow whoever commented first on a tweet."""
    threads, strangers = scene.state.comments, scene.strangers()
    first = {tweet_id: thread[0]["username"] for tweet_id, thread in threads.items()}
    tweet = scene.tweet(lambda tweet: first.get(tweet["id"]) in strangers)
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
    answer = f"The first comment is by {first[tweet.id]}. {_followed(scene, 'them')}"
    gap = scene.unnamed(tweet, wording)
    return Request(wording.format(tweet=tweet.phrase), calls, gap, ("follow_user",), answer=answer)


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
    vague = wording.format("another hashtag" if scene.a_tweet_came_up else "the hashtag")
    return Request(
        wording.format(f"the hashtag {tags[0]}"),
        calls,
        gaps.keyword(scene.draw, vague, tags[0]),
        ("follow_user",),
        answer=_followed(scene, listing(new)),
    )


def follow_by_activity(scene: SocialScene) -> Request | None:
    """Choose whom to follow by their statistics."""
    if scene.level < 2 or len(scene.strangers()) < 2:
        return None
    one, other = scene.draw.sample(scene.strangers(), 2)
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
    answer = f"The retweet count of {one} is {count}. {_followed(scene, chosen)}"
    return Request(text, calls, withhold=("follow_user",), answer=answer)


def follow_that_author(scene: SocialScene) -> Request | None:
    """Follow or unfollow the author of that tweet."""
    tweet = scene.that_tweet
    if tweet is None or tweet["username"] == scene.user.username:
        return None
    name = tweet["username"]
    if name in scene.state.following:
        wording, answer = _unfollowing(scene, ""), _unfollowed(scene, name)
        act = call("unfollow_user", username_to_unfollow=name)
    else:
        wording, answer = _following(scene, ""), _followed(scene, name)
        act = call("follow_user", username_to_follow=name)
    calls = [act] if scene.has_seen(tweet) else [prerequisite("get_tweet", tweet_id=tweet["id"]), act]
    text = wording.format(_author(scene).format(tweet="that tweet"))
    return Request(text, calls, withhold=(act.name,), answer=answer)


def _author(scene: SocialScene) -> str:
    return scene.draw.choice(
        ("the author of {tweet}", "whoever wrote {tweet}", "the person who posted {tweet}")
    )


def _following(scene: SocialScene, where: str = " on Twitter") -> str:
    return scene.draw.say(
        f"Follow {{}}{where}.",
        f"I'd like to start following {{}}{where}.",
        "Add {} to the Twitter accounts that I follow.",
        f"Can you follow {{}}{where} for me?",
        f"Please follow {{}}{where}.",
        f"I want to be following {{}}{where}.",
    )


def _unfollowing(scene: SocialScene, where: str = " on Twitter") -> str:
    return scene.draw.say(
        f"Unfollow {{}}{where}.",
        f"I'd like to stop following {{}}{where}.",
        "Take {} off the list of Twitter accounts that I follow.",
        f"Can you unfollow {{}}{where} for me?",
        f"Please unfollow {{}}{where}.",
        f"I no longer want to follow {{}}{where}.",
    )


def _followed(scene: SocialScene, who: str) -> str:
    return scene.draw.choice(
        ("You're now following {}.", "I've followed {} for you.", "You now follow {}.")
    ).format(who)


def _unfollowed(scene: SocialScene, who: str) -> str:
    return scene.draw.choice(("I've unfollowed {}.", "You no longer follow {}.")).format(who)
