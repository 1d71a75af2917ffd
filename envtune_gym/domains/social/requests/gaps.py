"""The values that a request may leave out for `miss_param`: a tweet, an account, a keyword or a text.

Each reply also has to read well straight after the vague request, where `SocialScene.prepare` may put it.
"""

from envtune_gym.authoring import Draw, Gap
from envtune_gym.generation.gaps import AFTERTHOUGHTS, MISSING_TEXT, GapTemplate
from envtune_gym.generation.request import TEXT

_WHO = ("who", "whom", "whose", "username", "user", "handle", "name", "account", "person", "profile")
_WORD = ("word", "keyword", "term", "topic", "phrase", "subject", "search", "query", "hashtag", "tag")

TWEET = GapTemplate(
    questions=("Which tweet do you mean?", "Which tweet is it?", "Could you give me the tweet's id?"),
    replies=AFTERTHOUGHTS,
    asks_for=("tweet", "post", "id", "number", "link", "url", "author", "which one"),
)
ACCOUNT = GapTemplate(
    ("Which account do you mean?", "What is their username?", "Who do you mean?"), AFTERTHOUGHTS, _WHO
)


def which_account(draw: Draw, wording: str, username: str) -> Gap:
    """The gap of a request whose `wording` has `{}` for a person."""
    # "A friend" is indefinite, so it can't be taken for someone who came up before.
    who = draw.choice(("friend", "colleague", "neighbour", "classmate"))
    return ACCOUNT.gap(draw, wording.format(draw.choice((f"a {who}", f"a {who} of mine"))), username, [who])


def which_keyword(draw: Draw, vague: str, word: str) -> Gap:
    """The gap of a search that leaves out its keyword or hashtag."""
    is_tag = word.startswith("#")
    noun, asks_for = ("hashtag", ("hashtag", "tag")) if is_tag else ("keyword", _WORD)
    questions = (f"Which {noun} do you mean?", f"Which {noun} should I search for?")
    return GapTemplate(questions, AFTERTHOUGHTS, asks_for).gap(draw, vague, word if is_tag else f"'{word}'")


def which_text(draw: Draw, vague: str, text: str, *also_asks_for: str) -> Gap:
    """The gap of a request that leaves out the text of a tweet or a comment."""
    return MISSING_TEXT.gap(draw, vague, text)._replace(asks_for=(*TEXT, *also_asks_for))
