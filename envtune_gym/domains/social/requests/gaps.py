"""The values that a request may leave out for `miss_param`: a tweet, an account, a keyword or a text.

Each reply also has to read well straight after the vague request, where `SocialScene.prepare` may put it.
"""

from envtune_gym.authoring import Draw
from envtune_gym.generation.gaps import AFTERTHOUGHTS, MISSING_TEXT, Detail, GapTemplate

_WHO = ("who", "whom", "whose", "username", "user", "handle", "name", "account", "person", "profile")
_WORD = ("word", "keyword", "term", "topic", "phrase", "subject", "search", "query", "hashtag", "tag")

TWEET = GapTemplate(
    questions=("Which tweet do you mean?", "Which tweet is it?", "Could you give me the tweet's id?"),
    replies=AFTERTHOUGHTS,
    asks_for=("tweet", "post", "id", "number", "link", "url", "author", "which one"),
)
ACCOUNT = GapTemplate(
    questions=("Which account do you mean?", "What is their username?", "Who do you mean?"),
    replies=("Their handle is {}.", "They're {} on there.", "The username is {}.", "They go by {}."),
    asks_for=_WHO,
)


def account(draw: Draw, username: str, phrase: str = "") -> Detail:
    """Someone's username, or a `phrase` that holds it."""
    # "A friend" is indefinite, so it can't be taken for someone who came up before.
    who = draw.choice(("friend", "colleague", "neighbour", "classmate"))
    return ACCOUNT.detail(phrase or username, draw.choice((f"a {who}", f"a {who} of mine")), username, who)


def keyword(phrase: str, vague: str | None, term: str) -> Detail:
    """The `phrase` that gives a search's `term`: a hashtag, or a keyword in quotes."""
    noun, asks_for = ("hashtag", ("hashtag", "tag")) if term.startswith("#") else ("keyword", _WORD)
    questions = (f"Which {noun} do you mean?", f"Which {noun} should I search for?")
    return GapTemplate(questions, ("That's {}.", f"The {noun} is {{}}.", "Try {}."), asks_for).detail(
        phrase, vague, term
    )


def saying(draw: Draw, text: str, *also_asks_for: str) -> Detail:
    """The words after "a tweet" or "a comment" that give its text."""
    phrase = draw.choice((f' that says "{text}"', f' saying "{text}"'))
    return MISSING_TEXT.detail(phrase, "", text, *also_asks_for)
