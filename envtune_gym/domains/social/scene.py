"""Helpers for the request functions: picking a tweet or an account, referring to it, and logging in."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from envtune_gym.authoring import Call, Outcome, Request, Scene, TaskSetup, prerequisite
from envtune_gym.domains.social.initial_state import TOPICS, sample_state
from envtune_gym.domains.social.requests import gaps
from envtune_gym.domains.social.tools import SocialMedia, Tweet
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.scene import require

NEED_LOGIN = ("post_tweet", "retweet", "comment", "follow_user", "unfollow_user", "list_all_following")
# A search for the empty text lists every tweet, so each of these can stand in for the others.
TWEET_READERS = ("get_tweet", "get_user_tweets", "search_tweets")
# How often a complete request is the vague one followed by the value: "Retweet a tweet. It's tweet 12."
# So vague words alone do not tell the agent that it has to ask.
_AFTERTHOUGHT_CHANCE = 0.5


class TweetRef(NamedTuple):
    """A tweet that a request is about.

    Attributes:
        phrase: How the user refers to it, such as "the tweet about chess".
        look_up: The call that finds its id, unless the phrase or the previous request gives that.
        vague: A phrase that fits other tweets too, or empty if there is none.
    """

    id: int
    author: str
    phrase: str
    look_up: list[Call]
    vague: str = ""

    @property
    def fetch(self) -> list[Call]:
        """The call that shows the whole tweet, with its author and tags."""
        return self.look_up or [prerequisite("get_tweet", tweet_id=self.id)]


class SocialScene(Scene[SocialMedia]):
    """The network while a task is generated. A request's subject is a tweet's id or a username.

    Attributes:
        first_new_id: Tweets from this id on were posted by the agent.
        mentioned_users: The usernames in the reference calls so far.
    """

    def __init__(self, setup: TaskSetup) -> None:
        super().__init__(setup)
        self.first_new_id = self.state.next_tweet_id
        self._gave_password = False
        self.mentioned_users: set[str] = set()
        self._seen: set[int] = set()
        self._mentioned_ids: set[int] = set()

    def sample(self) -> SocialMedia:
        return sample_state(self.draw, self.user, self.draw.chance(0.4 if self.level else 0.9), self.padded)

    def prepare(self, request: Request) -> Request:
        """Sometimes reword the request with an afterthought, and add a login where one is needed."""
        if (
            request.gap
            and request.calls[-1].name in self.state.tools
            and self.draw.chance(_AFTERTHOUGHT_CHANCE)
        ):
            request = request.with_afterthought()
        if self.state.authenticated or not request.needs(*NEED_LOGIN, "mention"):
            return request
        name, password = self.user.username, self.user.password
        aside = self.draw.say(
            f"My Twitter username is {name} and the password is '{password}'.",
            f"On Twitter I'm {name}, with the password '{password}'.",
            f"In case you need them, my Twitter details are {name} and '{password}'.",
            f"You can get into my Twitter as {name}, password '{password}'.",
        )
        if self._gave_password:
            aside = ""
        # A mention works without a login, but no doc says so, and a careful agent would stop to ask.
        # Level 0 shows no login tool with it. There the login is added, and the second call rules it out.
        if self.level and not request.needs(*NEED_LOGIN):
            return request.after(aside=aside)
        if aside and request.withhold and request.calls[-1].name in NEED_LOGIN and self.draw.chance(0.25):
            request = replace(request, withhold=("authenticate_twitter",))
        login = prerequisite("authenticate_twitter", username=name, password=password)
        return request.after(login, aside=aside)

    def note(self, outcomes: Sequence[Outcome]) -> None:
        for outcome in outcomes:
            self._gave_password |= outcome.call.name == "mention"
            if outcome.call.name in TWEET_READERS:
                found = outcome.record()["result"]
                self._seen.update(tweet["id"] for tweet in (found if isinstance(found, list) else [found]))
            for key, value in outcome.call.arguments.items():
                if key == "tweet_id":
                    self._mentioned_ids.add(value)
                elif key.startswith("username"):
                    self.mentioned_users.add(value)
        self._mentioned_ids.update(self._seen, range(self.first_new_id, self.state.next_tweet_id))

    def has_seen(self, tweet: Tweet) -> bool:
        return tweet["id"] in self._seen

    @property
    def any_tweet_mentioned(self) -> bool:
        return bool(self._mentioned_ids)

    @property
    def subject_tweet(self) -> Tweet:
        """The tweet that the previous request has to have been about."""
        return require(self.state.tweets.get(self.subject))

    def tweets_by(self, username: str) -> list[Tweet]:
        return [tweet for tweet in self.state.tweets.values() if tweet["username"] == username]

    def tweets_about(self, topic: str) -> list[Tweet]:
        return [tweet for tweet in self.state.tweets.values() if topic in tweet["content"].lower()]

    def people(self) -> list[str]:
        """Everyone who has tweeted, but the user."""
        authors = dict.fromkeys(tweet["username"] for tweet in self.state.tweets.values())
        return [name for name in authors if name != self.user.username]

    def not_followed(self) -> list[str]:
        """The `people` whom the user does not follow."""
        return [name for name in self.people() if name not in self.state.following]

    def can_retweet(self, tweet: Tweet) -> bool:
        return tweet["id"] not in self.state.retweets.get(self.user.username, ())

    def pick_tweet(
        self, suits: Callable[[Tweet], object] = lambda tweet: True, *, anonymous: bool = False
    ) -> TweetRef:
        """A random tweet of someone else's that `suits`. If `anonymous`, its phrase leaves the author out."""
        tweets = [t for t in self.state.tweets.values() if t["username"] != self.user.username and suits(t)]
        tweet = self.pick(tweets)
        ways = self._descriptions(tweet, anonymous) if self.level and self.draw.chance(0.7) else []
        reference = TweetRef(tweet["id"], tweet["username"], f"tweet {tweet['id']}", [])
        if ways:
            phrase, look_up = self.draw.choice(ways)
            reference = reference._replace(phrase=phrase, look_up=[look_up])
        return reference._replace(vague=self._ambiguous_phrase(reference, tweets, anonymous))

    def previous_tweet(self) -> TweetRef:
        """The `subject_tweet`, referred to as "that tweet"."""
        return TweetRef(self.subject, self.subject_tweet["username"], "that tweet", [])

    def which(self, tweet: TweetRef, *, only_reads: bool = False) -> Detail:
        """The words for a tweet. `miss_param` may make them vague, unless the agent could tell which is meant.

        If the request `only_reads`, a phrase that fits a few tweets won't do: showing them all would be right.
        """
        vague = "" if only_reads else tweet.vague
        if not vague or self.draw.chance(0.25):
            vague = "another tweet" if self._mentioned_ids else self.pick(("that tweet", "a tweet I saw"))
        return gaps.TWEET.detail(tweet.phrase, None if tweet.id in self._mentioned_ids else vague)

    def _ambiguous_phrase(self, reference: TweetRef, suitable: list[Tweet], anonymous: bool) -> str:
        """A phrase such as "ana's tweet" that fits several `suitable` tweets, none mentioned yet, or ""."""
        topic, finders = topic_of(self.state.tweets[reference.id]), [call.name for call in reference.look_up]
        ways = []
        if topic and "search_tweets" not in finders:
            ways.append((f"the tweet about {topic}", self.tweets_about(topic)))
        if not anonymous and "get_user_tweets" not in finders:
            ways.append((f"{reference.author}'s tweet", self.tweets_by(reference.author)))
        for phrase, fitting in ways:
            ids = {tweet["id"] for tweet in fitting}
            if sum(tweet["id"] in ids for tweet in suitable) > 1 and ids.isdisjoint(self._mentioned_ids):
                return phrase
        return ""

    def _descriptions(self, tweet: Tweet, anonymous: bool) -> list[tuple[str, Call]]:
        """The phrases that fit this tweet and no other, each with the call that finds it."""
        author, topic = tweet["username"], topic_of(tweet)
        alike = self.tweets_about(topic) if topic else []
        ways = []
        if len(alike) == 1:
            ways.append((f"the tweet about {topic}", prerequisite("search_tweets", keyword=topic)))
        if anonymous:
            return ways
        theirs, listing = self.tweets_by(author), prerequisite("get_user_tweets", username=author)
        if len(theirs) == 1:
            return [*ways, (f"{author}'s tweet", listing)]
        if sum(other["username"] == author for other in alike) == 1:
            ways.append((f"{author}'s tweet about {topic}", listing))
        if tweet is theirs[-1]:
            ways += [(f"{author}'s latest tweet", listing), (f"the most recent tweet by {author}", listing)]
        elif tweet is theirs[0]:
            ways.append((f"{author}'s oldest tweet", listing))
        return ways


def topic_of(tweet: Tweet) -> str | None:
    return next((topic for topic in TOPICS if topic in tweet["content"]), None)
