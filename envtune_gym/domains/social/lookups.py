"""Kinds of request that ask for information, and the facts that other domains may use."""

from envtune_gym.authoring import Fact, Postcondition, Request, SharedValue, call
from envtune_gym.domains.social import gaps
from envtune_gym.domains.social.scene import FINDERS, Named, SocialScene, topic_of
from envtune_gym.domains.social.tools import Tweet
from envtune_gym.domains.social.worlds import MEETUP, SALE, TOPICS
from envtune_gym.generation.wording import listing, quoted

# Nobody would read out a longer list in full.
_LONGEST_LIST = 8
_LOGGED_IN = ("logged in", "signed in", "logged into", "signed into", "logged on", "authenticated", "active")
_LOGGED_OUT = ("logged out", "signed out", "logged off", "inactive", "expired")


def am_i_logged_in(scene: SocialScene) -> Request | None:
    """Check whether the user is logged in."""
    logged_in = scene.state.authenticated
    # Most level-0 worlds are logged in, and a blind "yes" must not pay.
    if not scene.opening or (logged_in and not scene.level and scene.draw.chance(0.83)):
        return None
    text = scene.draw.say(
        "Am I logged in to Twitter?",
        "Check whether my Twitter session is still active.",
        "I can't remember if I'm signed in on Twitter. Am I?",
        "Can you see if I'm logged in on Twitter?",
        "Am I currently signed in to Twitter?",
        "Please find out whether I'm logged in to my Twitter account.",
    )
    answer = scene.draw.choice(("{}, you're {}logged in.", "{}, you are {}signed in to Twitter."))
    return Request(
        text,
        [call("posting_get_login_status")],
        facts=[Fact(logged_in, about=_LOGGED_IN, rivals=_LOGGED_OUT)],
        answer=answer.format(*(("Yes", "") if logged_in else ("No", "not "))),
    )


def log_in(scene: SocialScene) -> Request | None:
    """Log in."""
    if scene.state.authenticated or not scene.opening:
        return None
    name, password = scene.user.username, scene.user.password
    text = scene.draw.say(
        f"Log me in to Twitter as {name}.",
        f"Please sign me in to my Twitter account, {name}.",
        f"I'm {name} on Twitter, and I'd like to be logged in.",
        f"Start a Twitter session for {name}.",
        f"Could you log in to Twitter for me, as {name}?",
        f"Sign in to Twitter with the username {name}.",
    )
    gap = gaps.password(scene.draw, text, password)
    return Request(
        f"{text} {gap.supply}",
        [call("authenticate_twitter", username=name, password=password)],
        gap,
        ("authenticate_twitter",),
        postconditions=(Postcondition("social", "authenticated", True),),
        answer=scene.draw.choice(("You're logged in as {}.", "I've logged you in to Twitter as {}.")).format(
            name
        ),
    )


def read_tweet(scene: SocialScene) -> Request | None:
    """Quote a tweet, given by its id."""
    draw = scene.draw
    unread = [tweet for tweet in scene.tweets_by(draw.choice(scene.people())) if not scene.has_seen(tweet)]
    if not unread:
        return None
    tweet = draw.choice(unread)
    tweet_id, author, text = tweet["id"], tweet["username"], tweet["content"]
    named = Named(tweet_id, author, f"tweet {tweet_id}", [])
    wording = draw.say(
        "Show me the exact text of {tweet}.",
        "Can you quote {tweet} for me?",
        "I'd like to read {tweet}, word for word.",
        "Fetch {tweet} and give me its full text.",
        "Please read me {tweet} exactly as it's written.",
        "I need the precise wording of {tweet}.",
    )
    answer = draw.choice(("Tweet {0}, by {1}, says {2}.", "In tweet {0}, {1} wrote {2}.", "It says {2}."))
    return Request(
        wording.format(tweet=named.phrase),
        [call("get_tweet", tweet_id=tweet_id)],
        scene.unnamed(named, wording),
        FINDERS,
        subject=tweet_id,
        facts=[Fact(text, rivals=_other_topics([tweet]))],
        answer=answer.format(tweet_id, author, quoted(text)),
    )


def read_timeline(scene: SocialScene) -> Request | None:
    """Tell what someone has tweeted about."""
    name = scene.draw.choice(scene.people())
    tweets, which = scene.tweets_by(name), "all the tweets"
    if len(tweets) > _LONGEST_LIST:
        tweets, which = tweets[-3:], "the three latest tweets"
    wording = scene.draw.say(
        f"Go through {which} by {{}}, and tell me the topic of each.",
        f"I'd like to catch up on {which} by {{}}. What is each one about?",
        f"Can you tell me the subjects of {which} by {{}}?",
        f"Bring up {which} from {{}}, and say what each is about.",
        f"Please list the topics of {which} from {{}}.",
        f"I want to know what {which} by {{}} are about.",
    )
    topics = tuple(dict.fromkeys(map(_subject_of, tweets)))
    spoken = listing([topic if topic in TOPICS else f"a {topic}" for topic in topics])
    answer = scene.draw.choice(("In those tweets, {} writes about {}.", "Those tweets by {} are about {}."))
    return Request(
        wording.format(name),
        [call("get_user_tweets", username=name)],
        gaps.account(scene.draw, wording, name),
        FINDERS,
        subject=name,
        facts=[Fact(topics, rivals=_other_topics(tweets))],
        answer=(answer if tweets[1:] else "The only tweet by {} is about {}.").format(name, spoken),
    )


def search(scene: SocialScene) -> Request | None:
    """Find who has tweeted with a word or a hashtag."""
    # The agent may have left the '#' off a tag of its own, which a search would then miss.
    posted = [tweet for tweet in scene.state.tweets.values() if tweet["id"] >= scene.first_new_id]
    tweet = scene.draw.choice(scene.tweets_by(scene.draw.choice(scene.people())))
    tags = [tag for tag in tweet["tags"] if all(tag not in new["tags"] for new in posted)]
    keyword, kind = (tags[0], "hashtag") if tags and scene.draw.chance(0.6) else (topic_of(tweet), "keyword")
    if keyword is None:
        return None
    wording = scene.draw.say(
        f"Run a {kind} search on Twitter{{}}, and tell me who wrote the results.",
        f"Do a Twitter {kind} search{{}}. Which accounts come up?",
        f"I need a {kind} search{{}}. Give me the authors of the tweets that match.",
        f"Can you do a {kind} search{{}}, and list who posted the tweets that it finds?",
        f"I'd like a {kind} search of Twitter{{}}, with the usernames of everyone who turns up.",
        f"Please run a {kind} search{{}}, and name the accounts behind the matching tweets.",
    )
    found = scene.state.search_tweets(keyword)
    # An answer may call the user "you", and may quote a tweet's mentions.
    authors = [name for name in scene.people() if any(each["username"] == name for each in found)]
    fair = {*authors, *(name[1:] for each in found for name in each["mentions"])}
    yours = any(each["username"] == scene.user.username for each in found)
    answer = scene.draw.choice(("I found {} in tweets by {}.", "The {2} {0} has been used by {1}."))
    term = keyword if kind == "hashtag" else f"'{keyword}'"
    return Request(
        wording.format(f" for {term}"),
        [call("search_tweets", keyword=keyword)],
        # After another search, or a tweet with a hashtag, the agent might take that one.
        None if scene.a_tweet_came_up else gaps.keyword(scene.draw, wording.format(""), keyword),
        FINDERS,
        facts=[Fact(tuple(authors), rivals=_other_people(scene, fair))],
        answer=answer.format(term, listing(authors + ["you"] * yours), kind),
    )


def read_comments(scene: SocialScene) -> Request | None:
    """Quote the comments under a tweet."""
    tweet = scene.tweet(lambda tweet: _comments_by_others(scene, tweet["id"]))
    return _read_comments(scene, tweet) if tweet else None


def statistics(scene: SocialScene) -> Request | None:
    """Count someone's tweets and retweets."""
    name = scene.draw.choice(scene.people())
    wording = scene.draw.say(
        "Give me the tweet count and the retweet count of {}.",
        "Can you check how many tweets and retweets {} has?",
        "I'm curious how active {} is on Twitter. What are their tweet and retweet counts?",
        "Count the tweets and the retweets of {} for me.",
        "Please look up the number of tweets and of retweets by {}.",
        "I'd like to know how many tweets and how many retweets {} has made.",
    )
    tweets, retweets = len(scene.tweets_by(name)), len(scene.state.retweets[name])
    answer = scene.draw.choice(("The account {} has {} and {}.", "So far, {} has made {} and {}."))
    return Request(
        wording.format(name),
        [call("get_user_stats", username=name)],
        gaps.account(scene.draw, wording, name),
        ("get_user_stats",),
        subject=name,
        facts=[Fact(tweets, about=("tweet",)), Fact(retweets, about=("retweet",))],
        answer=answer.format(name, _counted(tweets, "tweet"), _counted(retweets, "retweet")),
    )


def whom_i_follow(scene: SocialScene) -> Request | None:
    """List the accounts that the user follows."""
    text = scene.draw.say(
        "Who do I follow on Twitter?",
        "List the Twitter accounts that I'm following.",
        "I've lost track of who I follow on Twitter. Can you show me?",
        "Remind me which accounts I follow on Twitter.",
        "Which people am I following on Twitter?",
        "I'd like to see the list of Twitter accounts that I follow.",
    )
    names, answer = scene.state.following, scene.draw.choice(("You follow {}.", "You're following {}."))
    if len(names) > _LONGEST_LIST:
        start = scene.draw.choice(names).partition("_")[0] + "_"
        names = [name for name in names if name.startswith(start)]
        text += scene.draw.say(
            f" Name only the usernames that start with '{start}'.",
            f" I only want those whose username begins with '{start}'.",
            f" Leave out all but the usernames starting with '{start}'.",
        )
        answer = f"Of the usernames that start with '{start}', you follow {{}}."
    return Request(
        text,
        [call("list_all_following")],
        withhold=("list_all_following",),
        facts=[Fact(tuple(names), rivals=_other_people(scene, set(names)))],
        answer=answer.format(listing(names)),
    )


def comments_on_that(scene: SocialScene) -> Request | None:
    """Quote the comments under that tweet."""
    tweet = scene.that()
    return _read_comments(scene, tweet) if tweet and _comments_by_others(scene, tweet.id) else None


def retweet_count(scene: SocialScene) -> SharedValue | None:
    """How many retweets someone has made."""
    name = scene.draw.choice(scene.people())
    calls, count = [call("get_user_stats", username=name)], len(scene.state.retweets[name])
    return SharedValue(
        f"the number of retweets that {name} has made", calls, count, "number", "Retweets so far: {}"
    )


def author_of_tweet(scene: SocialScene) -> SharedValue | None:
    """Who wrote a tweet."""
    tweet = scene.draw.choice(scene.tweets_by(scene.draw.choice(scene.people())))
    phrase = f"the username (with no '@') of whoever wrote tweet {tweet['id']}"
    calls = [call("get_tweet", tweet_id=tweet["id"])]
    return SharedValue(phrase, calls, tweet["username"], "text", "Credit for the idea goes to {}")


def meetup_address(scene: SocialScene) -> SharedValue | None:
    """An address that is in a tweet."""
    found = scene.tweets_about("meetup")
    if len(found) != 1:
        return None
    calls, address = [call("search_tweets", keyword="meetup")], found[0]["content"].removeprefix(MEETUP)
    return SharedValue("the address in the tweet about the meetup", calls, address, "address", "See you at {}")


def asking_price(scene: SocialScene) -> SharedValue | None:
    """A price that is in a tweet."""
    found = scene.tweets_about("guitar")
    if len(found) != 1:
        return None
    calls, price = [call("search_tweets", keyword="guitar")], int(found[0]["content"].removeprefix(SALE))
    return SharedValue("the price in the tweet about a guitar", calls, price, "dollars", "It costs {} dollars")


def _read_comments(scene: SocialScene, tweet: Named) -> Request:
    user, threads = scene.user.username, scene.state.comments
    thread, which = threads[tweet.id], "all the comments"
    if len(thread) > _LONGEST_LIST:
        thread, which = thread[:2], "the first two comments"
    wording = scene.draw.say(
        f"Quote {which} on {{tweet}}.",
        f"Show me the exact text of {which} under {{tweet}}.",
        f"I'd like to read {which} on {{tweet}}, word for word.",
        f"Can you give me {which} under {{tweet}}, verbatim?",
        f"Please read me {which} on {{tweet}} exactly as they're written.",
        f"I need the precise wording of {which} under {{tweet}}.",
    )
    # An answer may just point to the user's own comment, or recall one that they left elsewhere.
    texts = dict.fromkeys(each["content"] for each in thread if each["username"] != user)
    everywhere = [each for other in threads.values() for each in other[:4]]
    fair = {
        *texts,
        *(each["content"] for other in threads.values() for each in other if each["username"] == user),
    }
    rivals = dict.fromkeys(each["content"] for each in everywhere if each["content"] not in fair)
    verb = scene.draw.choice(("wrote", "said"))
    said = (
        f"{'you' if c['username'] == user else c['username']} {verb} {quoted(c['content'])}" for c in thread
    )
    return Request(
        wording.format(tweet=tweet.phrase),
        [*tweet.look_up, call("get_tweet_comments", tweet_id=tweet.id)],
        scene.unnamed(tweet, wording, only_reads=True),
        ("get_tweet_comments",),
        subject=tweet.id,
        facts=[Fact(tuple(texts), rivals=tuple(rivals))],
        answer=f"Under tweet {tweet.id}, {listing(list(said))}.",
    )


def _comments_by_others(scene: SocialScene, tweet_id: int) -> bool:
    return any(each["username"] != scene.user.username for each in scene.state.comments.get(tweet_id, ()))


def _subject_of(tweet: Tweet) -> str:
    """The one word that any summary of a sampled tweet holds."""
    return topic_of(tweet) or ("meetup" if tweet["content"].startswith(MEETUP) else "guitar")


def _other_topics(tweets: list[Tweet]) -> tuple[str, ...]:
    text = " ".join(tweet["content"] for tweet in tweets)
    return tuple(topic for topic in TOPICS if topic not in text)


def _other_people(scene: SocialScene, fair: set[str]) -> tuple[str, ...]:
    """An answer may hark back to someone who has been discussed."""
    return tuple(name for name in scene.people() if name not in fair and name not in scene.named)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
