"""Kinds of request that follow or unfollow accounts."""

from envtune_gym.domains.social.scene import Timeline, nameless
from envtune_gym.generation.request import Gap, Request, call, means


def follow(scene: Timeline) -> Request | None:
    """Follow someone."""
    if not scene.strangers():
        return None
    name = scene.draw.choice(scene.strangers())
    wording = scene.draw.say(
        "Follow {} on Twitter.",
        "I'd like to start following {} on Twitter.",
        "Add {} to the Twitter accounts that I follow.",
        "Make me a Twitter follower of {}.",
    )
    gap = nameless(wording.format("someone I met recently"), name)
    calls = [call("follow_user", username_to_follow=name)]
    return Request(wording.format(name), calls, gap, ("follow_user",), subject=name)


def unfollow(scene: Timeline) -> Request | None:
    """Unfollow someone."""
    if len(scene.domain.following) < 2:
        return None
    name = scene.draw.choice(scene.domain.following)
    wording = scene.draw.say(
        "Unfollow {} on Twitter.",
        "I don't want to follow {} on Twitter any more.",
        "Take {} off the list of Twitter accounts that I follow.",
        "I've grown weary of the tweets of {}, so stop following them.",
    )
    gap = nameless(wording.format("a certain person"), name)
    calls = [call("unfollow_user", username_to_unfollow=name)]
    return Request(wording.format(name), calls, gap, ("unfollow_user",))


def follow_author(scene: Timeline) -> Request | None:
    """Follow whoever wrote a tweet."""
    tweet = scene.tweet(lambda tweet: tweet["username"] not in scene.domain.following, anonymous=True)
    if tweet is None:
        return None
    wording = scene.draw.say(
        "Follow whoever wrote {}.",
        "I'd like to follow the author of {}.",
        "I enjoyed {}. Start following the person who posted it.",
        "Track down who is behind {}, and follow them.",
    )
    calls = [
        *(tweet.look_up or [means("get_tweet", tweet_id=tweet.id)]),
        call("follow_user", username_to_follow=tweet.author),
    ]
    gap = tweet.unnamed(wording.format("a tweet that I saw the other day"))
    return Request(wording.format(tweet.phrase), calls, gap, ("follow_user",), subject=tweet.author)


def follow_commenter(scene: Timeline) -> Request | None:
    """Follow whoever commented first on a tweet."""
    threads, strangers = scene.domain.comments, scene.strangers()
    first = {tweet_id: thread[0]["username"] for tweet_id, thread in threads.items()}
    tweet = scene.tweet(lambda tweet: first.get(tweet["id"]) in strangers)
    if tweet is None:
        return None
    wording = scene.draw.say(
        "Follow whoever wrote the first comment listed under {}.",
        "Look at the comments on {}, and follow the person at the top of the list.",
        "I'd like to follow the first commenter shown for {}.",
        "Whose comment heads the list beneath {}? Follow them.",
    )
    calls = [
        *tweet.look_up,
        means("get_tweet_comments", tweet_id=tweet.id),
        call("follow_user", username_to_follow=first[tweet.id]),
    ]
    gap = tweet.unnamed(wording.format("a certain tweet"))
    return Request(wording.format(tweet.phrase), calls, gap, ("follow_user",))


def follow_hashtag(scene: Timeline) -> Request | None:
    """Follow everyone who has used a hashtag."""
    tweets = list(scene.domain.tweets.values())
    tags = scene.draw.choice(tweets)["tags"]
    authors = dict.fromkeys(tweet["username"] for tweet in tweets if tags and tags[0] in tweet["tags"])
    new = [name for name in authors if name not in scene.domain.following]
    if scene.user.username in authors or not 1 <= len(new) <= 3:
        return None
    wording = scene.draw.say(
        "Make sure that I follow everyone who has tweeted with {}.",
        "Follow all the people who used {} in a tweet, unless I already do.",
        "Whoever has tweeted with {} should be among the accounts that I follow.",
        "I want to be following each author of a tweet bearing {}.",
    )
    calls = [
        means("search_tweets", keyword=tags[0]),
        *(call("follow_user", username_to_follow=name) for name in new),
    ]
    gap = Gap(wording.format("a particular hashtag"), "Which hashtag?", f"It's {tags[0]}.")
    return Request(wording.format(f"the hashtag {tags[0]}"), calls, gap, ("follow_user",))


def follow_by_activity(scene: Timeline) -> Request | None:
    """Choose whom to follow by their statistics."""
    if scene.level < 2 or len(scene.strangers()) < 2:
        return None
    one, other = scene.draw.sample(scene.strangers(), 2)
    count = len(scene.domain.retweets[one])
    limit = count - scene.draw.randint(1, 2) if scene.draw.chance(0.5) else count + scene.draw.randint(0, 1)
    if limit < 2:
        return None
    text = scene.draw.say(
        f"If {one} has made more than {limit} retweets, follow them. Otherwise follow {other}.",
        f"Follow {one} if their retweet count is above {limit}, and {other} if it isn't.",
        f"Has {one} retweeted more than {limit} times? Then follow them; if not, follow {other} instead.",
        f"Provided that the retweets by {one} exceed {limit}, follow them, and failing that, {other}.",
    )
    chosen = one if count > limit else other
    calls = [means("get_user_stats", username=one), call("follow_user", username_to_follow=chosen)]
    return Request(text, calls, withhold=("follow_user",))


def follow_that_author(scene: Timeline) -> Request | None:
    """Follow or unfollow the author of that tweet."""
    tweet = scene.that_tweet
    if tweet is None or tweet["username"] == scene.user.username:
        return None
    name = tweet["username"]
    followed = name in scene.domain.following
    wording = scene.draw.say(
        "Now {} the author of that tweet.",
        "I'd also like to {} whoever posted that tweet.",
        "Please {} the person who wrote that tweet.",
        "As for that tweet's writer, {} them.",
    )
    act = (
        call("unfollow_user", username_to_unfollow=name)
        if followed
        else call("follow_user", username_to_follow=name)
    )
    calls = [act] if scene.has_seen(tweet) else [means("get_tweet", tweet_id=tweet["id"]), act]
    return Request(wording.format("unfollow" if followed else "follow"), calls, withhold=(act.name,))
