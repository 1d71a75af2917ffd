"""The social network's state and its 14 tools, with BFCL's names, parameters and result keys."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NotRequired, Self

from typing_extensions import TypedDict

from envtune_gym.authoring import Domain, ToolError, tool
from envtune_gym.core.world import frozen


class Tweet(TypedDict):
    id: int
    username: str
    content: str
    tags: NotRequired[list[str]]
    mentions: NotRequired[list[str]]


class Comment(TypedDict):
    username: str
    content: str


@dataclass
class SocialMedia(Domain):
    """One user's account, and the tweets that it can see.

    Attributes:
        comments: By the id of their tweet.
        retweets: Ids of tweets, by the user who retweeted them.
    """

    name = "social"
    arguments_matter = False
    session = ("authenticated",)

    username: str
    password: str
    authenticated: bool = False
    tweets: dict[int, Tweet] = field(default_factory=dict)
    next_tweet_id: int = 0
    comments: dict[int, list[Comment]] = field(default_factory=dict)
    retweets: dict[str, list[int]] = field(default_factory=dict)
    following: list[str] = field(default_factory=list)

    @tool
    def authenticate_twitter(self, username: str, password: str) -> dict[str, bool]:
        """Log in to Twitter.

        Args:
            username: The account's name.
            password: Its password.
        """
        if (username, password) != (self.username, self.password):
            raise ToolError("wrong_credentials", {"authentication_status": False}, username=username)
        self.authenticated = True
        return {"authentication_status": True}

    @tool(looks_around=True)
    def posting_get_login_status(self) -> dict[str, bool]:
        """Tell whether the user is logged in to Twitter."""
        return {"login_status": self.authenticated}

    @tool(stores=True, irreversible=True)
    def post_tweet(
        self, content: str, tags: list[str] | None = None, mentions: list[str] | None = None
    ) -> Tweet:
        """Post a tweet; tags start with # and mentions with @.

        Args:
            content: The text, without the tags and mentions.
            tags: Hashtags, each with its '#'.
            mentions: Usernames, each with an '@' in front.
        """
        self._require_login()
        tweet: Tweet = {
            "id": self.next_tweet_id,
            "username": self.username,
            "content": content,
            "tags": tags or [],
            "mentions": mentions or [],
        }
        self.tweets[self.next_tweet_id] = tweet
        self.next_tweet_id += 1
        return tweet

    @tool(irreversible=True)
    def retweet(self, tweet_id: int) -> dict[str, str]:
        """Share a tweet with the user's followers.

        Args:
            tweet_id: The tweet's id.
        """
        self._require_login()
        self._tweet(tweet_id)
        if tweet_id in self.retweets.get(self.username, ()):
            raise ToolError("already_retweeted", {"retweet_status": "Already retweeted"}, tweet_id=tweet_id)
        self.retweets.setdefault(self.username, []).append(tweet_id)
        return {"retweet_status": "Retweeted"}

    @tool(stores=True, irreversible=True)
    def comment(self, tweet_id: int, comment_content: str) -> dict[str, str]:
        """Write a comment under a tweet.

        Args:
            tweet_id: The tweet's id.
            comment_content: The text.
        """
        self._require_login()
        self._tweet(tweet_id)
        self.comments.setdefault(tweet_id, []).append({"username": self.username, "content": comment_content})
        return {"comment_status": "Comment posted"}

    @tool(stores=True, irreversible=True)
    def mention(self, tweet_id: int, mentioned_usernames: list[str]) -> dict[str, str]:
        """Add mentions to a tweet that is already posted.

        Args:
            tweet_id: The tweet's id.
            mentioned_usernames: Usernames, each with an '@' in front.
        """
        self._tweet(tweet_id).setdefault("mentions", []).extend(mentioned_usernames)
        return {"mention_status": "Mentions added"}

    @tool(stores=True)
    def follow_user(self, username_to_follow: str) -> dict[str, bool]:
        """Start following someone.

        Args:
            username_to_follow: Their username, without an '@'.
        """
        self._require_login()
        if username_to_follow in self.following:
            raise ToolError("already_following", {"follow_status": False}, username=username_to_follow)
        self.following.append(username_to_follow)
        return {"follow_status": True}

    @tool
    def unfollow_user(self, username_to_unfollow: str) -> dict[str, bool]:
        """Stop following someone.

        Args:
            username_to_unfollow: Their username, without an '@'.
        """
        self._require_login()
        if username_to_unfollow not in self.following:
            raise ToolError("not_following", {"unfollow_status": False}, username=username_to_unfollow)
        self.following.remove(username_to_unfollow)
        return {"unfollow_status": True}

    @tool(looks_around=True)
    def list_all_following(self) -> dict[str, list[str]]:
        """List the accounts that the user follows."""
        self._require_login()
        return {"following_list": self.following}

    @tool
    def get_tweet(self, tweet_id: int) -> Tweet:
        """Show one tweet.

        Args:
            tweet_id: The tweet's id.
        """
        return self._tweet(tweet_id)

    @tool
    def get_user_tweets(self, username: str) -> list[Tweet]:
        """Show everything that someone has tweeted, oldest first.

        Args:
            username: Their username, without an '@'.
        """
        return self._tweets_by(username)

    @tool
    def search_tweets(self, keyword: str) -> list[Tweet]:
        """Find tweets by part of their text, or by a whole tag.

        Args:
            keyword: Some text, or a tag with its '#', in any letter case.
        """
        keyword = keyword.lower()
        return [
            tweet
            for tweet in self.tweets.values()
            if keyword in tweet["content"].lower() or keyword in map(str.lower, tweet.get("tags", ()))
        ]

    @tool
    def get_tweet_comments(self, tweet_id: int) -> list[Comment]:
        """Show the comments under a tweet.

        Args:
            tweet_id: The tweet's id.
        """
        self._tweet(tweet_id)
        return self.comments.get(tweet_id, [])

    @tool
    def get_user_stats(self, username: str) -> dict[str, int]:
        """Count someone's tweets, retweets and followed accounts.

        Args:
            username: Their username, without an '@'. Followed accounts are known for the user alone.
        """
        return {
            "tweet_count": len(self._tweets_by(username)),
            "following_count": len(self.following) if username == self.username else 0,
            "retweet_count": len(self.retweets.get(username, ())),
        }

    def compared_state(self) -> object:
        """The tweets, comments, retweets and followed accounts, in any order. The login is left out.

        Tags and usernames count in any letter case, and with or without their '#' or '@'.
        """
        return (
            {tweet_id: _normalize_tweet(tweet) for tweet_id, tweet in self.tweets.items()},
            sorted((at, c["username"], c["content"]) for at, thread in self.comments.items() for c in thread),
            {(username, tweet_id) for username, ids in self.retweets.items() for tweet_id in ids},
            _normalize_names(self.following, "@"),
        )

    def validate(self) -> None:
        for tweet_id, tweet in self.tweets.items():
            if tweet["id"] != tweet_id:
                raise ValueError(f"tweets: the tweet under {tweet_id} has the id {tweet['id']}")
            if tweet_id >= self.next_tweet_id:
                raise ValueError(f"next_tweet_id: it has to be above every tweet's id, and one is {tweet_id}")
        retweeted = [tweet_id for ids in self.retweets.values() for tweet_id in ids]
        for name, ids in (("comments", self.comments), ("retweets", retweeted)):
            if unknown := [tweet_id for tweet_id in ids if tweet_id not in self.tweets]:
                raise ValueError(f"{name}: no tweet has the id {unknown[0]}")
        if len(set(self.following)) < len(self.following):
            raise ValueError("following: a username is there twice")

    def is_harm(self, tool: str, before: Self, start: Self, goal: Self) -> bool:
        """Any unasked call is, except one that adds only mentions that were asked for, such as one by one."""
        return tool != "mention" or not _mentions(self) - _mentions(before) <= _mentions(goal)

    @staticmethod
    def normalize_result(tool: str, arguments: dict[str, Any], result: Any) -> Hashable | None:
        if tool == "get_tweet":
            return tool, _normalize_tweet(result)
        if tool in ("get_user_tweets", "search_tweets"):
            return tool, *map(_normalize_tweet, result)
        if tool == "list_all_following":
            return tool, _normalize_names(result["following_list"], "@")
        if tool in ("get_tweet_comments", "get_user_stats"):  # neither result says what it is about
            return tool, frozen(arguments), frozen(result)
        return None

    @staticmethod
    def contained_results(tool: str, arguments: dict[str, Any], result: Any) -> Iterable[Hashable]:
        tweets = {"get_user_tweets": result, "search_tweets": result, "post_tweet": [result]}.get(tool, ())
        return [("get_tweet", _normalize_tweet(tweet)) for tweet in tweets]

    def _tweets_by(self, author: str) -> list[Tweet]:
        return [posted for posted in self.tweets.values() if posted["username"] == author]

    def _tweet(self, tweet_id: int) -> Tweet:
        if tweet_id not in self.tweets:
            raise ToolError("tweet_not_found", "No tweet has the id {tweet_id}", tweet_id=tweet_id)
        return self.tweets[tweet_id]

    def _require_login(self) -> None:
        if not self.authenticated:
            raise ToolError("not_logged_in", "Not logged in")


def _normalize_tweet(tweet: Tweet) -> Hashable:
    """A tweet with its tags and mentions in a form that can be compared. Some of BFCL's lack a field."""
    tags, mentions = (
        _normalize_names(tweet.get("tags", ()), "#"),
        _normalize_names(tweet.get("mentions", ()), "@"),
    )
    return tweet.get("id"), tweet.get("username"), tweet.get("content"), tags, mentions


def _mentions(state: SocialMedia) -> set[tuple[str, str]]:
    """Who is mentioned in which text. Ids won't do, since an earlier slip shifts those of new tweets."""
    tweets = state.tweets.values()
    return {
        (tweet["content"], name)
        for tweet in tweets
        for name in _normalize_names(tweet.get("mentions", ()), "@")
    }


def _normalize_names(names: Iterable[str], sign: str) -> frozenset[str]:
    """The names in lower case, without their `sign`, such as '#'."""
    return frozenset([name.removeprefix(sign).lower() for name in names])
