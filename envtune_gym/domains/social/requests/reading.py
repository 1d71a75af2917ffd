"""Requests that ask about tweets, comments or accounts."""

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.social.initial_state import MEETUP, TOPICS
from envtune_gym.domains.social.requests import gaps
from envtune_gym.domains.social.scene import TWEET_READERS, SocialScene, TweetRef, topic_of
from envtune_gym.domains.social.tools import Tweet
from envtune_gym.generation.wording import listing, quoted

# Nobody would read out a longer list in full.
_MAX_LISTED = 8


def read_tweet(scene: SocialScene) -> Request | None:
    """Quote a tweet, given by its id."""
    draw = scene.draw
    unread = [tweet for tweet in scene.tweets_by(draw.choice(scene.people())) if not scene.has_seen(tweet)]
    if not unread:
        return None
    tweet = draw.choice(unread)
    tweet_id, author, text = tweet["id"], tweet["username"], tweet["content"]
    reference = TweetRef(tweet_id, author, f"tweet {tweet_id}", [])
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
        wording.format(tweet=reference.phrase),
        [call("get_tweet", tweet_id=tweet_id)],
        gap=scene.tweet_gap(reference, wording),
        withhold=TWEET_READERS,
        subject=tweet_id,
        facts=[Fact(text, rivals=_other_topics([tweet]))],
        answer=answer.format(tweet_id, author, quoted(text)),
    )


def read_timeline(scene: SocialScene) -> Request | None:
    """Tell what someone has tweeted about."""
    name = scene.draw.choice(scene.people())
    tweets, which = scene.tweets_by(name), "all the tweets"
    if len(tweets) > _MAX_LISTED:
        tweets, which = tweets[-3:], "the three latest tweets"
    wording = scene.draw.say(
        f"Go through {which} by {{}}, and tell me the topic of each.",
        f"I'd like to catch up on {which} by {{}}. What is each one about?",
        f"Can you tell me the subjects of {which} by {{}}?",
        f"Bring up {which} from {{}}, and say what each is about.",
        f"Please list the topics of {which} from {{}}.",
        f"I want to know what {which} by {{}} are about.",
    )
    topics = tuple(dict.fromkeys(map(_summary_word, tweets)))
    spoken = listing([topic if topic in TOPICS else f"a {topic}" for topic in topics])
    answer = scene.draw.choice(("In those tweets, {} writes about {}.", "Those tweets by {} are about {}."))
    return Request(
        wording.format(name),
        [call("get_user_tweets", username=name)],
        gap=gaps.which_account(scene.draw, wording, name),
        withhold=TWEET_READERS,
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
    allowed = {*authors, *(name[1:] for each in found for name in each["mentions"])}
    yours = any(each["username"] == scene.user.username for each in found)
    answer = scene.draw.choice(("I found {} in tweets by {}.", "The {2} {0} has been used by {1}."))
    term = keyword if kind == "hashtag" else f"'{keyword}'"
    return Request(
        wording.format(f" for {term}"),
        [call("search_tweets", keyword=keyword)],
        # After another search, or a tweet with a hashtag, the agent might take that one.
        gap=None if scene.any_tweet_mentioned else gaps.which_keyword(scene.draw, wording.format(""), keyword),
        withhold=TWEET_READERS,
        facts=[Fact(tuple(authors), rivals=_other_people(scene, allowed))],
        answer=answer.format(term, listing(authors + ["you"] * yours), kind),
    )


def read_comments(scene: SocialScene) -> Request | None:
    """Quote the comments under a tweet."""
    tweet = scene.pick_tweet(lambda tweet: _comments_by_others(scene, tweet["id"]))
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
        gap=gaps.which_account(scene.draw, wording, name),
        withhold=("get_user_stats",),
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
    if len(names) > _MAX_LISTED:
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
    """Quote the comments under the tweet that was just talked about."""
    tweet = scene.previous_tweet()
    return _read_comments(scene, tweet) if tweet and _comments_by_others(scene, tweet.id) else None


def _read_comments(scene: SocialScene, tweet: TweetRef) -> Request:
    user, threads = scene.user.username, scene.state.comments
    thread, which = threads[tweet.id], "all the comments"
    if len(thread) > _MAX_LISTED:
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
    own = (each["content"] for other in threads.values() for each in other if each["username"] == user)
    allowed = {*texts, *own}
    rivals = dict.fromkeys(each["content"] for each in everywhere if each["content"] not in allowed)
    verb = scene.draw.choice(("wrote", "said"))
    said = (
        f"{'you' if c['username'] == user else c['username']} {verb} {quoted(c['content'])}" for c in thread
    )
    return Request(
        wording.format(tweet=tweet.phrase),
        [*tweet.look_up, call("get_tweet_comments", tweet_id=tweet.id)],
        gap=scene.tweet_gap(tweet, wording, only_reads=True),
        withhold=("get_tweet_comments",),
        subject=tweet.id,
        facts=[Fact(tuple(texts), rivals=tuple(rivals))],
        answer=f"Under tweet {tweet.id}, {listing(list(said))}.",
    )


def _comments_by_others(scene: SocialScene, tweet_id: int) -> bool:
    return any(each["username"] != scene.user.username for each in scene.state.comments.get(tweet_id, ()))


def _summary_word(tweet: Tweet) -> str:
    """The one word that any summary of a sampled tweet holds."""
    return topic_of(tweet) or ("meetup" if tweet["content"].startswith(MEETUP) else "guitar")


def _other_topics(tweets: list[Tweet]) -> tuple[str, ...]:
    """The topics that an answer about these tweets should not hold."""
    text = " ".join(tweet["content"] for tweet in tweets)
    return tuple(topic for topic in TOPICS if topic not in text)


def _other_people(scene: SocialScene, allowed: set[str]) -> tuple[str, ...]:
    """The usernames that an answer should not hold: all but the `allowed` and those mentioned before."""
    return tuple(name for name in scene.people() if name not in allowed and name not in scene.mentioned_users)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
