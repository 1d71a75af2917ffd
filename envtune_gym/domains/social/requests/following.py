"""Requests that follow or unfollow accounts."""

from envtune_gym.authoring import Call, Request, call, prerequisite
from envtune_gym.domains.social.requests import gaps
from envtune_gym.domains.social.scene import SocialScene
from envtune_gym.generation.phrasing import with_slip
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import listing

_AUTHOR_OF = ("whoever posted", "whoever wrote", "the person behind")


def follow(scene: SocialScene) -> Request:
    """Follow someone."""
    name = scene.pick(scene.not_followed())
    wrong = scene.pick(scene.not_followed())
    who = gaps.account(scene.draw, name, with_slip(scene, name, wrong) if wrong != name else name)
    return scene.ask(_follow_wording(scene, who), [_follow(name)], _followed(scene, name), who, subject=name)


def unfollow(scene: SocialScene) -> Request:
    """Unfollow someone, given by their username or by a first name that only one has."""
    require(len(scene.state.following) > 1)
    name = scene.pick(scene.state.following)
    first = name.partition("_")[0]
    namesakes = [other for other in scene.state.following if other.startswith(f"{first}_")]
    who, calls = gaps.account(scene.draw, name), [_unfollow(name)]
    # A first name alone would be taken to mean a user or a tweet's author who came up before.
    if scene.level and not any(other.startswith(f"{first}_") for other in scene.mentioned_users):
        if len(namesakes) == 1 and scene.draw.chance(0.4):
            who, calls = gaps.ACCOUNT.detail(first.title(), None), [prerequisite("list_all_following"), *calls]
        elif len(namesakes) > 1 and not scene.any_tweet_mentioned:
            who = gaps.ACCOUNT.detail(name, first.title(), name, "which one", first)
    return scene.ask(_unfollow_wording(scene, who), calls, _unfollowed(scene, name), who)


def follow_author(scene: SocialScene) -> Request:
    """Follow whoever wrote a tweet."""
    tweet = scene.pick_tweet(lambda tweet: tweet["username"] not in scene.state.following, anonymous=True)
    which = scene.which(tweet)
    text = _follow_wording(scene, f"{scene.pick(_AUTHOR_OF)} {which}", "")
    answer = f"That tweet is by {tweet.author}. {_followed(scene, 'them')}"
    return scene.ask(text, [*tweet.fetch, _follow(tweet.author)], answer, which, subject=tweet.author)


def follow_commenter(scene: SocialScene) -> Request:
    """Follow whoever commented first on a tweet."""
    threads, not_followed = scene.state.comments, scene.not_followed()
    first = {tweet_id: thread[0]["username"] for tweet_id, thread in threads.items()}
    tweet = scene.pick_tweet(lambda tweet: first.get(tweet["id"]) in not_followed)
    which, name = scene.which(tweet), first[tweet.id]
    text = scene.say(
        f"follow whoever wrote the first comment under {which}",
        f"The first comment on {which} made me laugh. Can you follow whoever wrote it?",
        f"Who commented first on {which}? I'd like to follow them.",
        f"follow the person who left the first reply to {which}",
    )
    calls = [*tweet.look_up, prerequisite("get_tweet_comments", tweet_id=tweet.id), _follow(name)]
    return scene.ask(text, calls, f"The first comment is by {name}. {_followed(scene, 'them')}", which)


def follow_hashtag(scene: SocialScene) -> Request:
    """Follow everyone who has used a hashtag."""
    tweets = list(scene.state.tweets.values())
    tag = require(scene.pick(tweets)["tags"])[0]
    authors = dict.fromkeys(tweet["username"] for tweet in tweets if tag in tweet["tags"])
    new = [name for name in authors if name not in scene.state.following]
    require(scene.user.username not in authors and 1 <= len(new) <= 3)
    vague = "another hashtag" if scene.any_tweet_mentioned else "the hashtag"
    hashtag = gaps.keyword(f"the hashtag {tag}", vague, tag)
    text = scene.say(
        f"make sure I'm following everyone who has tweeted with {hashtag}",
        f"I'm looking for like-minded people. Follow everyone who's used {hashtag}, unless I already do.",
        f"follow everybody who has posted with {hashtag}",
        f"My feed needs new faces, so I want to be following anyone whose tweets carry {hashtag}.",
    )
    calls = [prerequisite("search_tweets", keyword=tag), *map(_follow, new)]
    return scene.ask(text, calls, _followed(scene, listing(new)), hashtag)


def follow_by_activity(scene: SocialScene) -> Request:
    """Choose whom to follow by their statistics."""
    require(scene.level > 1 and len(scene.not_followed()) > 1)
    one, other = scene.draw.sample(scene.not_followed(), 2)
    count = len(scene.state.retweets[one])
    limit = count + scene.draw.randint(-2, 1)
    require(limit > 1)
    text = scene.draw.say(
        f"If {one} has made more than {limit} retweets, follow them. Otherwise follow {other}.",
        f"Follow {one} if their retweet count is above {limit}, and {other} if it isn't.",
        f"Check whether {one} has retweeted more than {limit} times. If so, follow them; if not, {other}.",
    )
    chosen = one if count > limit else other
    calls = [prerequisite("get_user_stats", username=one), _follow(chosen)]
    return scene.ask(text, calls, f"The retweet count of {one} is {count}. {_followed(scene, chosen)}")


def follow_that_author(scene: SocialScene) -> Request:
    """Follow or unfollow the author of the tweet that was just talked about."""
    tweet = scene.subject_tweet
    name, who = tweet["username"], f"{scene.pick(_AUTHOR_OF)} that tweet"
    require(name != scene.user.username)
    look_up = [] if scene.has_seen(tweet) else [prerequisite("get_tweet", tweet_id=tweet["id"])]
    if name in scene.state.following:
        text = _unfollow_wording(scene, who, "")
        return scene.ask(text, [*look_up, _unfollow(name)], _unfollowed(scene, name))
    return scene.ask(_follow_wording(scene, who, ""), [*look_up, _follow(name)], _followed(scene, name))


def _follow(name: str) -> Call:
    return call("follow_user", username_to_follow=name)


def _unfollow(name: str) -> Call:
    return call("unfollow_user", username_to_unfollow=name)


def _follow_wording(scene: SocialScene, who: object, where: str = " on Twitter") -> str:
    return scene.say(
        f"follow {who}{where}",
        f"I'd like to start following {who}{where}.",
        f"I don't want to miss anything from {who}{where}. Can you follow them for me?",
        f"give {who} a follow{where}",
    )


def _unfollow_wording(scene: SocialScene, who: object, where: str = " on Twitter") -> str:
    return scene.say(
        f"unfollow {who}{where}",
        f"I'd like to stop following {who}{where}.",
        f"I've seen enough of {who}{where}. Unfollow them, please.",
        f"My feed is too busy, and I no longer want to follow {who}{where}.",
    )


def _followed(scene: SocialScene, who: str) -> str:
    answers = (f"You're now following {who}.", f"I've followed {who} for you.", f"You now follow {who}.")
    return scene.pick(answers)


def _unfollowed(scene: SocialScene, who: str) -> str:
    return scene.pick((f"I've unfollowed {who}.", f"You no longer follow {who}."))
