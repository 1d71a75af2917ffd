"""The values that a request may leave out: how the oracle asks for each, and how the user gives it.

A reply also has to read well straight after the vague request, as an afterthought in the same message.
"""

from envtune_gym.authoring import Draw, Gap
from envtune_gym.generation.request import TEXT, missing_text_gap

_TWEET = ("tweet", "post", "id", "number", "link", "url", "author", "which one")
_ACCOUNT = ("who", "whom", "whose", "username", "user", "handle", "name", "account", "person", "profile")
_KEYWORD = ("word", "keyword", "term", "topic", "phrase", "subject", "search", "query", "hashtag", "tag")
_HASHTAG = ("hashtag", "tag")
_PASSWORD = ("password", "passcode", "passphrase", "credentials")
# Each is indefinite, so it can't be taken for someone who came up before.
_ACQUAINTANCES = ("friend", "colleague", "neighbour", "classmate")


def tweet(draw: Draw, vague: str, phrase: str) -> Gap:
    question = draw.choice(
        ("Which tweet do you mean?", "Which tweet is it?", "Could you give me the tweet's id?")
    )
    return Gap(vague, question, _naming(draw, phrase), _TWEET)


def account(draw: Draw, wording: str, username: str) -> Gap:
    """The gap of a request whose `wording` has `{}` for a person."""
    who = draw.choice(_ACQUAINTANCES)
    vague = wording.format(draw.choice((f"a {who}", f"a {who} of mine")))
    return lookalike(draw, vague, username)._replace(asks_for=(*_ACCOUNT, who))


def lookalike(draw: Draw, vague: str, username: str) -> Gap:
    """The gap of a request that names a person too loosely."""
    question = draw.choice(("Which account do you mean?", "What is their username?", "Who do you mean?"))
    return Gap(vague, question, _naming(draw, username), (*_ACCOUNT, "which one", username.partition("_")[0]))


def keyword(draw: Draw, vague: str, word: str) -> Gap:
    is_tag = word.startswith("#")
    question = draw.choice(("Which {} do you mean?", "Which {} should I search for?"))
    supply = _naming(draw, word if is_tag else f"'{word}'")
    return Gap(
        vague, question.format("hashtag" if is_tag else "keyword"), supply, _HASHTAG if is_tag else _KEYWORD
    )


def tweet_text(draw: Draw, vague: str, text: str) -> Gap:
    return missing_text_gap(draw, vague, text)._replace(asks_for=(*TEXT, "tweet", "post", "share"))


def comment_text(draw: Draw, vague: str, text: str) -> Gap:
    return missing_text_gap(draw, vague, text)._replace(asks_for=(*TEXT, "comment", "reply"))


def password(draw: Draw, vague: str, secret: str) -> Gap:
    question = draw.choice(("What is your password?", "Could you give me your password?"))
    supply = draw.say("The password is '{}'.", "Use the password '{}'.", "My password is '{}'.")
    return Gap(vague, question, supply.format(secret), _PASSWORD)


def _naming(draw: Draw, value: str) -> str:
    wordings = ("I mean {}.", "It's {}.", "That would be {}.", "The one I want is {}.")
    return draw.say(*wordings, "I'm talking about {}.", "I'm referring to {}.").format(value)
