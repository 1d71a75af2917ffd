"""Kinds of request that ask for information, and the facts that other domains may use."""

from envtune_gym.domains.social.scene import FINDERS, Timeline, nameless, topic_of
from envtune_gym.domains.social.worlds import MEETUP, SALE
from envtune_gym.generation.request import Gap, Request, SharedValue, call
from envtune_gym.scoring.state import Leaves


def am_i_logged_in(scene: Timeline) -> Request | None:
    """Check whether the user is logged in."""
    if not scene.opening:
        return None
    text = scene.draw.say(
        "Am I logged in to Twitter?",
        "Check whether my Twitter session is still active.",
        "I can't remember if I'm signed in on Twitter. Am I?",
        "Does Twitter currently regard me as signed in?",
    )
    return Request(text, [call("posting_get_login_status")])


def log_in(scene: Timeline) -> Request | None:
    """Log in."""
    if scene.domain.authenticated or not scene.opening:
        return None
    name, password = scene.user.username, scene.user.password
    text = scene.draw.say(
        f"Log me in to Twitter as {name}.",
        f"Please sign me in to my Twitter account, {name}.",
        f"I'm {name} on Twitter, and I'd like to be logged in.",
        f"Start a Twitter session for {name}.",
    )
    secret = f"The password is '{password}'."
    return Request(
        f"{text} {secret}",
        [call("authenticate_twitter", username=name, password=password)],
        Gap(text, "What is your password?", secret),
        ("authenticate_twitter",),
        (Leaves("social", "authenticated", True),),
    )


def read_tweet(scene: Timeline) -> Request | None:
    """Show a tweet by its id."""
    unread = [
        tweet for tweet in scene.tweets_by(scene.draw.choice(scene.people())) if not scene.has_seen(tweet)
    ]
    if not unread:
        return None
    tweet_id = scene.draw.choice(unread)["id"]
    wording = scene.draw.say(
        "Show me {}.", "What does {} say?", "I'd like to read {}.", "Fetch {} so that I can see it."
    )
    calls = [call("get_tweet", tweet_id=tweet_id)]
    gap = Gap(wording.format("a tweet that I heard about"), "Which tweet?", f"Its id is {tweet_id}.")
    return Request(wording.format(f"tweet {tweet_id}"), calls, gap, FINDERS, subject=tweet_id)


def read_timeline(scene: Timeline) -> Request | None:
    """Show all of someone's tweets."""
    name = scene.draw.choice(scene.people())
    wording = scene.draw.say(
        "Show me everything that {} has tweeted.",
        "I'd like to catch up on all the tweets by {}.",
        "What has {} posted on Twitter so far?",
        "Bring up the entire Twitter timeline of {}.",
    )
    gap = nameless(wording.format("a friend of mine"), name)
    return Request(wording.format(name), [call("get_user_tweets", username=name)], gap, FINDERS, subject=name)


def search(scene: Timeline) -> Request | None:
    """Find the tweets with a word or a hashtag."""
    # The agent may have left the '#' off a tag of its own, which a search would then miss.
    posted = [tweet for tweet in scene.domain.tweets.values() if tweet["id"] >= scene.first_new_id]
    tweet = scene.draw.choice(list(scene.domain.tweets.values()))
    tags = [tag for tag in tweet["tags"] if all(tag not in new["tags"] for new in posted)]
    keyword, kind = (tags[0], "hashtag") if tags and scene.draw.chance(0.6) else (topic_of(tweet), "word")
    if keyword is None:
        return None
    wording = scene.draw.say(
        "Search Twitter for {}.",
        "Which tweets have {} in them?",
        "Find me all the tweets that use {}.",
        "Round up every tweet containing {}.",
    )
    gap = Gap(wording.format(f"a particular {kind}"), f"Which {kind}?", f"The {kind} is '{keyword}'.")
    return Request(
        wording.format(f"the {kind} '{keyword}'"), [call("search_tweets", keyword=keyword)], gap, FINDERS
    )


def read_comments(scene: Timeline) -> Request | None:
    """Show the comments under a tweet."""
    tweet = scene.tweet(lambda tweet: tweet["id"] in scene.domain.comments)
    if tweet is None:
        return None
    wording = scene.draw.say(
        "Show me the comments on {}.",
        "What are people saying under {}?",
        "I'd like to read the replies to {}.",
        "How did commenters react to {}?",
    )
    calls = [*tweet.look_up, call("get_tweet_comments", tweet_id=tweet.id)]
    gap = tweet.unnamed(wording.format("a certain tweet"))
    return Request(wording.format(tweet.phrase), calls, gap, ("get_tweet_comments",), subject=tweet.id)


def statistics(scene: Timeline) -> Request | None:
    """Count someone's tweets and retweets."""
    name = scene.draw.choice(scene.people())
    wording = scene.draw.say(
        "Give me the Twitter stats of {}.",
        "How many tweets and retweets does {} have?",
        "I'm curious how active {} is on Twitter. What are their tweet and retweet counts?",
        "Tally the tweets and retweets of {} for me.",
    )
    gap = nameless(wording.format("a friend of mine"), name)
    calls = [call("get_user_stats", username=name)]
    return Request(wording.format(name), calls, gap, ("get_user_stats",), subject=name)


def whom_i_follow(scene: Timeline) -> Request | None:
    """List the accounts that the user follows."""
    text = scene.draw.say(
        "Who do I follow on Twitter?",
        "List the Twitter accounts that I'm following.",
        "I've lost track of who I follow on Twitter. Can you show me?",
        "Remind me whose tweets I subscribe to.",
    )
    return Request(text, [call("list_all_following")], withhold=("list_all_following",))


def comments_on_that(scene: Timeline) -> Request | None:
    """Show the comments under that tweet."""
    if scene.subject not in scene.domain.comments:
        return None
    text = scene.draw.say(
        "Now show me all the comments under that tweet.",
        "What does the comment thread of that tweet look like now?",
        "Let me see every reply that the tweet has.",
        "Which remarks sit beneath that tweet at this point?",
    )
    calls = [call("get_tweet_comments", tweet_id=scene.subject)]
    return Request(text, calls, withhold=("get_tweet_comments",), subject=scene.subject)


def retweet_count(scene: Timeline) -> SharedValue | None:
    """How many retweets someone has made."""
    name = scene.draw.choice(scene.people())
    calls, count = [call("get_user_stats", username=name)], len(scene.domain.retweets[name])
    return SharedValue(
        f"the number of retweets that {name} has made", calls, count, "number", "Retweets so far: {}"
    )


def author_of_tweet(scene: Timeline) -> SharedValue | None:
    """Who wrote a tweet."""
    tweet = scene.draw.choice(scene.tweets_by(scene.draw.choice(scene.people())))
    phrase = f"the username (with no '@') of whoever wrote tweet {tweet['id']}"
    calls = [call("get_tweet", tweet_id=tweet["id"])]
    return SharedValue(phrase, calls, tweet["username"], "text", "Credit for the idea goes to {}")


def meetup_address(scene: Timeline) -> SharedValue | None:
    """An address that is in a tweet."""
    found = scene.tweets_about("meetup")
    if len(found) != 1:
        return None
    calls, address = [call("search_tweets", keyword="meetup")], found[0]["content"].removeprefix(MEETUP)
    return SharedValue("the address in the tweet about the meetup", calls, address, "address", "See you at {}")


def asking_price(scene: Timeline) -> SharedValue | None:
    """A price that is in a tweet."""
    found = scene.tweets_about("guitar")
    if len(found) != 1:
        return None
    calls, price = [call("search_tweets", keyword="guitar")], int(found[0]["content"].removeprefix(SALE))
    return SharedValue("the price in the tweet about a guitar", calls, price, "dollars", "It costs {} dollars")
