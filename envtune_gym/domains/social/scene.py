"""What the kinds of request share: choosing a tweet or an account, naming it, and logging in."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from envtune_gym.authoring import Call, Gap, Outcome, Request, Scene, TaskSetup, prerequisite
from envtune_gym.domains.social import gaps
from envtune_gym.domains.social.tools import SocialMedia, Tweet
from envtune_gym.domains.social.worlds import TOPICS, sample_world

NEED_LOGIN = ("post_tweet", "retweet", "comment", "follow_user", "unfollow_user", "list_all_following")
# A search for the empty text lists every tweet, so each of these can stand in for the others.
FINDERS = ("get_tweet", "get_user_tweets", "search_tweets")
# How often a complete request is the vague one with the value added, so that loose words give nothing away.
_AFTERTHOUGHT = 0.4


class Named(NamedTuple):
    """A tweet that a request is about.

    Attributes:
        phrase: How the user refers to it.
        look_up: The call that finds its id, unless the phrase or the request before has it.
        vague: A phrase that fits it and others too, if there is one.
    """

    id: int
    author: str
    phrase: str
    look_up: list[Call]
    vague: str = ""


class SocialScene(Scene[SocialMedia]):
    """A network in the course of a generated conversation.

    A request's subject is a tweet's id or a username.

    Attributes:
        first_new_id: Tweets from this id on were posted by the agent.
        named: The usernames that the references have dealt with.
    """

    def __init__(self, setup: TaskSetup) -> None:
        super().__init__(setup)
        self.first_new_id = self.state.next_tweet_id
        self._gave_password = False
        self.named: set[str] = set()
        self._seen: set[int] = set()
        self._came_up: set[int] = set()

    def sample(self) -> SocialMedia:
        return sample_world(self.draw, self.user, self.draw.chance(0.4 if self.level else 0.9), self.padded)

    def prepare(self, request: Request) -> Request:
        gap = request.gap
        if gap and request.calls[-1].name in self.state.tools and self.draw.chance(_AFTERTHOUGHT):
            request = replace(request, text=f"{gap.vague} {gap.supply}")
        if self.state.authenticated or not request.needs(*NEED_LOGIN, "mention"):
            return request
        name, password = self.user.username, self.user.password
        aside = self.draw.say(
            f"My Twitter username is {name} and the password is '{password}'.",
            f"On Twitter I'm {name}, with the password '{password}'.",
            f"In case you need them, my Twitter details are {name} and '{password}'.",
            f"The password '{password}' goes with my Twitter account, {name}.",
        )
        if self._gave_password:
            aside = ""
        # A mention works without a login, but no doc says so, and a careful agent would stop to ask.
        # At level 0 it has no tool to log in with, so there the login is added and rules the request out.
        if self.level and not request.needs(*NEED_LOGIN):
            return request.after(aside=aside)
        if aside and request.withhold and request.calls[-1].name in NEED_LOGIN and self.draw.chance(0.25):
            request = replace(request, withhold=("authenticate_twitter",))
        return request.after(
            prerequisite("authenticate_twitter", username=name, password=password), aside=aside
        )

    def note(self, outcomes: Sequence[Outcome]) -> None:
        for outcome in outcomes:
            self._gave_password |= outcome.call.name == "mention"
            if outcome.call.name in FINDERS:
                found = outcome.record()["result"]
                self._seen.update(tweet["id"] for tweet in (found if isinstance(found, list) else [found]))
            for key, value in outcome.call.arguments.items():
                if key == "tweet_id":
                    self._came_up.add(value)
                elif key.startswith("username"):
                    self.named.add(value)
        self._came_up.update(self._seen, range(self.first_new_id, self.state.next_tweet_id))

    def has_seen(self, tweet: Tweet) -> bool:
        return tweet["id"] in self._seen

    @property
    def a_tweet_came_up(self) -> bool:
        return bool(self._came_up)

    @property
    def that_tweet(self) -> Tweet | None:
        """The tweet that the request just before was about."""
        return self.state.tweets.get(self.subject)

    def tweets_by(self, username: str) -> list[Tweet]:
        return [tweet for tweet in self.state.tweets.values() if tweet["username"] == username]

    def tweets_about(self, topic: str) -> list[Tweet]:
        return [tweet for tweet in self.state.tweets.values() if topic in tweet["content"].lower()]

    def people(self) -> list[str]:
        """Everyone who has tweeted, but the user."""
        authors = dict.fromkeys(tweet["username"] for tweet in self.state.tweets.values())
        return [name for name in authors if name != self.user.username]

    def strangers(self) -> list[str]:
        return [name for name in self.people() if name not in self.state.following]

    def can_retweet(self, tweet: Tweet) -> bool:
        return tweet["id"] not in self.state.retweets.get(self.user.username, ())

    def tweet(
        self, suits: Callable[[Tweet], object] = lambda tweet: True, *, anonymous: bool = False
    ) -> Named | None:
        """Someone else's tweet that `suits`. The phrase for an `anonymous` one leaves its author out."""
        tweets = [t for t in self.state.tweets.values() if t["username"] != self.user.username and suits(t)]
        if not tweets:
            return None
        tweet = self.draw.choice(tweets)
        ways = self._descriptions(tweet, anonymous) if self.level and self.draw.chance(0.7) else []
        named = Named(tweet["id"], tweet["username"], f"tweet {tweet['id']}", [])
        if ways:
            phrase, look_up = self.draw.choice(ways)
            named = named._replace(phrase=phrase, look_up=[look_up])
        return named._replace(vague=self._too_loose(named, tweets, anonymous))

    def that(self) -> Named | None:
        """`that_tweet`, as the user refers to it."""
        tweet = self.that_tweet
        return Named(tweet["id"], tweet["username"], "that tweet", []) if tweet else None

    def unnamed(self, tweet: Named, wording: str, *, only_reads: bool = False) -> Gap | None:
        """The gap of a request whose `wording` has `{tweet}`. None if the agent could tell which is meant.

        If the request `only_reads`, a phrase that fits a few tweets won't do: showing them all would be fair.
        """
        if tweet.id in self._came_up:
            return None
        vague = "" if only_reads else tweet.vague
        if not vague or self.draw.chance(0.25):
            vague = (
                "another tweet" if self._came_up else self.draw.choice(("that tweet", "that tweet", "a tweet"))
            )
        return gaps.tweet(self.draw, wording.format(tweet=vague), tweet.phrase)

    def _too_loose(self, named: Named, suitable: list[Tweet], anonymous: bool) -> str:
        """One of the phrases of `_descriptions`, where it fits several suitable tweets and none has come up."""
        topic, finders = topic_of(self.state.tweets[named.id]), [call.name for call in named.look_up]
        ways = []
        if topic and "search_tweets" not in finders:
            ways.append((f"the tweet about {topic}", self.tweets_about(topic)))
        if not anonymous and "get_user_tweets" not in finders:
            ways.append((f"{named.author}'s tweet", self.tweets_by(named.author)))
        for phrase, fitting in ways:
            ids = {tweet["id"] for tweet in fitting}
            if sum(tweet["id"] in ids for tweet in suitable) > 1 and ids.isdisjoint(self._came_up):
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
