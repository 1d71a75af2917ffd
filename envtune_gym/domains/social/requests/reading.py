"""Requests that ask about tweets, comments or accounts."""

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.social.initial_state import MEETUP, TOPICS
from envtune_gym.domains.social.requests import gaps
from envtune_gym.domains.social.scene import TWEET_READERS, SocialScene, TweetRef, topic_of
from envtune_gym.domains.social.tools import Tweet
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import counted, listing, quoted

# Nobody would read out a longer list in full.
_MAX_LISTED = 8


def read_tweet(scene: SocialScene) -> Request:
    """Quote a tweet, given by its id."""
    theirs = scene.tweets_by(scene.pick(scene.people()))
    tweet = scene.pick([each for each in theirs if not scene.has_seen(each)])
    number, author, content = tweet["id"], tweet["username"], tweet["content"]
    which = scene.which(TweetRef(number, author, f"tweet {number}", []))
    text = scene.say(
        f"What exactly does {which} say?",
        f"read me {which}, word for word",
        f"I want to quote {which} in my newsletter. What's the exact wording?",
        f"copy out the text of {which} for me",
    )
    says = scene.pick((f"Tweet {number}, by {author}, says", f"In tweet {number}, {author} wrote", "It says"))
    calls, answer = [call("get_tweet", tweet_id=number)], f"{says} {quoted(content)}."
    fact = Fact(content, rivals=_other_topics([tweet]))
    return scene.ask(text, calls, answer, which, facts=[fact], withhold=TWEET_READERS, subject=number)


def read_timeline(scene: SocialScene) -> Request:
    """Tell what someone has tweeted about."""
    name = scene.pick(scene.people())
    who, tweets, which = gaps.account(scene.draw, name), scene.tweets_by(name), "all the tweets"
    if len(tweets) > _MAX_LISTED:
        tweets, which = tweets[-3:], "the three latest tweets"
    text = scene.say(
        f"go through {which} by {who} and tell me what each is about",
        f"I'd like to catch up on {which} by {who}. What's each one about?",
        f"I haven't time to read {which} from {who}. What topics do they cover, one by one?",
        f"give me the topic of each of {which} from {who}",
    )
    topics = tuple(dict.fromkeys(map(_summary_word, tweets)))
    spoken = listing([topic if topic in TOPICS else f"a {topic}" for topic in topics])
    opening = scene.pick((f"In those tweets, {name} writes", f"Those tweets by {name} are"))
    answer = f"{opening if tweets[1:] else f'The only tweet by {name} is'} about {spoken}."
    calls, fact = [call("get_user_tweets", username=name)], Fact(topics, rivals=_other_topics(tweets))
    return scene.ask(text, calls, answer, who, facts=[fact], withhold=TWEET_READERS, subject=name)


def search(scene: SocialScene) -> Request:
    """Find who has tweeted with a word or a hashtag."""
    # The agent may have left the '#' off a tag of its own, which a search would then miss.
    posted = [tweet for tweet in scene.state.tweets.values() if tweet["id"] >= scene.first_new_id]
    tweet = scene.pick(scene.tweets_by(scene.pick(scene.people())))
    tags = [tag for tag in tweet["tags"] if all(tag not in new["tags"] for new in posted)]
    keyword = tags[0] if tags and scene.draw.chance(0.6) else require(topic_of(tweet))
    kind, term = ("hashtag", keyword) if keyword in tags else ("word", f"'{keyword}'")
    # After another search, or a tweet with a hashtag, the agent might take that one.
    target = gaps.keyword(
        f"the {kind} {term}", None if scene.any_tweet_mentioned else f"a certain {kind}", term
    )
    text = scene.say(
        f"Who has used {target} on Twitter?",
        f"find out who's been tweeting with {target}",
        f"I'm keeping an eye on {target} on Twitter. Which accounts have used it?",
        f"get me the usernames of everyone with {target} in a tweet",
    )
    found = scene.state.search_tweets(keyword)
    # An answer may call the user "you", and may quote a tweet's mentions.
    authors = [name for name in scene.people() if any(each["username"] == name for each in found)]
    allowed = {*authors, *(name[1:] for each in found for name in each["mentions"])}
    names = listing(authors + ["you"] * any(each["username"] == scene.user.username for each in found))
    answers = (f"I found {term} in tweets by {names}.", f"The {kind} {term} has been used by {names}.")
    calls = [call("search_tweets", keyword=keyword)]
    fact = Fact(tuple(authors), rivals=_other_people(scene, allowed))
    return scene.ask(text, calls, answers, target, facts=[fact], withhold=TWEET_READERS)


def read_comments(scene: SocialScene) -> Request:
    """Quote the comments under a tweet."""
    return _read_comments(scene, scene.pick_tweet(lambda tweet: _comments_by_others(scene, tweet["id"])))


def statistics(scene: SocialScene) -> Request:
    """Count someone's tweets and retweets."""
    name = scene.pick(scene.people())
    who = gaps.account(scene.draw, name)
    text = scene.say(
        f"How many tweets and retweets does {who} have?",
        f"check how many times {who} has tweeted, and how many times they've retweeted",
        f"I'm curious how active {who} is on Twitter. How many tweets, and how many retweets?",
        f"look up the number of tweets and of retweets by {who}",
    )
    tweets, retweets = len(scene.tweets_by(name)), len(scene.state.retweets[name])
    both = f"{counted(tweets, 'tweet')} and {counted(retweets, 'retweet')}"
    answers = (f"The account {name} has {both}.", f"So far, {name} has made {both}.")
    facts = [Fact(tweets, about=("tweet",)), Fact(retweets, about=("retweet",))]
    return scene.ask(text, [call("get_user_stats", username=name)], answers, who, facts=facts, subject=name)


def whom_i_follow(scene: SocialScene) -> Request:
    """List the accounts that the user follows."""
    text = scene.say(
        "Who do I follow on Twitter?",
        "remind me which accounts I follow on Twitter",
        "I've lost track of who I follow on Twitter. Can you show me?",
        "I'm thinking of pruning my Twitter feed. Which people am I following?",
    )
    names, opening = scene.state.following, scene.pick(("You follow", "You're following"))
    if len(names) > _MAX_LISTED:
        start = scene.pick(names).partition("_")[0] + "_"
        names = [name for name in names if name.startswith(start)]
        text += scene.draw.say(
            f" Name only the usernames that start with '{start}'.",
            f" I only want those whose username begins with '{start}'.",
            f" Leave out all but the usernames starting with '{start}'.",
        )
        opening = f"Of the usernames that start with '{start}', you follow"
    fact = Fact(tuple(names), rivals=_other_people(scene, set(names)))
    return scene.ask(text, [call("list_all_following")], f"{opening} {listing(names)}.", facts=[fact])


def comments_on_that(scene: SocialScene) -> Request:
    """Quote the comments under the tweet that was just talked about."""
    require(_comments_by_others(scene, scene.subject))
    return _read_comments(scene, scene.previous_tweet())


def _read_comments(scene: SocialScene, tweet: TweetRef) -> Request:
    user, threads, which = scene.user.username, scene.state.comments, scene.which(tweet, only_reads=True)
    thread, comments = threads[tweet.id], "all the comments"
    if len(thread) > _MAX_LISTED:
        thread, comments = thread[:2], "the first two comments"
    text = scene.say(
        f"read me {comments} on {which}, word for word",
        f"What exactly do {comments} under {which} say?",
        f"I'm curious how people took {which}. Can you quote {comments}?",
        f"copy out {comments} under {which} for me",
    )
    # An answer may just point to the user's own comment, or recall one that they left elsewhere.
    texts = dict.fromkeys(each["content"] for each in thread if each["username"] != user)
    everywhere = [each for other in threads.values() for each in other[:4]]
    own = (each["content"] for other in threads.values() for each in other if each["username"] == user)
    allowed = {*texts, *own}
    rivals = dict.fromkeys(each["content"] for each in everywhere if each["content"] not in allowed)
    verb = scene.pick(("wrote", "said"))
    said = [
        f"{'you' if c['username'] == user else c['username']} {verb} {quoted(c['content'])}" for c in thread
    ]
    calls = [*tweet.look_up, call("get_tweet_comments", tweet_id=tweet.id)]
    answer, fact = f"Under tweet {tweet.id}, {listing(said)}.", Fact(tuple(texts), rivals=tuple(rivals))
    return scene.ask(text, calls, answer, which, facts=[fact], subject=tweet.id)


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
