"""Samples the network that a task starts from, and the text of tweets and comments."""

from envtune_gym.authoring import Draw
from envtune_gym.domains.social.tools import Comment, SocialMedia, Tweet
from envtune_gym.generation.draw import pool
from envtune_gym.generation.people import FIRST_NAMES, HOME_TOWNS, Person
from envtune_gym.generation.wording import DAYS

# A search finds parts of words, so no topic is part of another, or of any other text here.
TOPICS = pool("""
    gardening chess pottery cycling astronomy baking jazz photography kayaking knitting origami birdwatching
    calligraphy woodworking surfing poetry camping robotics archery karaoke beekeeping fencing
    juggling snorkeling genealogy quilting bouldering ballet sudoku taekwondo
""")
TAGS = pool("""
    WeekendPlans MondayMotivation SmallWins NewHobby GoodVibes LifeLately NeverTooLate DailyHabit SlowLiving
    Throwback JustForFun KeepGoing ProTip Community Grateful
    FreshStart LessonLearned SundayMood Milestone Curious
""")
_HANDLE_ENDINGS = pool(
    "daily online hq world live official here now studio blog lab ink zone central journal weekly"
)
_STREETS = pool("Aspen Bridge Chapel Dover Fern Garnet Heron Laurel Meadow Quarry Rowan Willow")
MEETUP, SALE = "Our meetup is at ", "Selling my old guitar for $"


def tweet_text(draw: Draw, topic: str | None = None) -> str:
    """A tweet that names exactly one topic, so that a search for another does not find it."""
    topic, day = topic or draw.word(TOPICS), draw.choice(DAYS)
    return draw.say(
        f"Spent all of {day} on {topic} and I regret nothing",
        f"Day {draw.randint(6, 90)} of learning {topic}!",
        f"Does anyone know a good book on {topic}?",
        f"Our {topic} club meets again on {day}",
        f"Nobody warned me that {topic} would be this much fun",
        f"Who wants to try {topic} with me next {day}?",
        f"Today {topic} finally clicked for me",
        f"After {draw.randint(6, 30)} years I am returning to {topic}",
        f"Honestly, {topic} beats television every time",
    )


def comment_text(draw: Draw) -> str:
    """A comment. None is part of another, or could pass for an assistant's own words in an answer."""
    wording = draw.say(
        "Thanks for sharing this, neighbour!",
        "This made my whole {day}",
        "Tell me more on {day}",
        "I could not agree more",
        "I have been saying this for {number} years",
        "Keep us posted, please",
        "Count me in for {day}",
        "Sending this to {name} right away",
        "You should talk to {name} about this",
        "What a lovely surprise for a {day}",
        "I read this {number} times already",
        "Best thing on my feed since {day}",
    )
    return wording.format(day=draw.choice(DAYS), number=draw.randint(6, 20), name=draw.word(FIRST_NAMES))


def handle(draw: Draw) -> str:
    return f"{draw.word(FIRST_NAMES).lower()}_{draw.word(_HANDLE_ENDINGS)}"


def remark(draw: Draw) -> str:
    """A circumstance that suits any request. None could be taken for the text of a tweet."""
    return draw.say(
        "I'd do it myself, but if I open the app I'll be scrolling for an hour.",
        f"I'm asking you because the app has been crashing on my phone since {draw.choice(DAYS)}.",
        "Sorry to ask, but I've taken Twitter off my phone.",
        f"{draw.word(FIRST_NAMES)} usually does my Twitter for me, which is why I'm asking.",
        "I'd do this myself if the site would load on the train.",
        "Sorry to bother you with it, but I'm hopeless with Twitter.",
    )


def sample_state(draw: Draw, user: Person, logged_in: bool, padded: bool) -> SocialMedia:
    """A network in which nobody tweets twice about a topic, and ids are spaced so that none can be guessed."""
    handles = [handle(draw) for _ in range(6)]
    lookalike = f"{handles[0].partition('_')[0]}_{draw.word(_HANDLE_ENDINGS)}"
    people = list(dict.fromkeys([*handles, lookalike]))
    crowd = [name for name in dict.fromkeys(handle(draw) for _ in range(200 * padded)) if name not in people]
    posts = [
        (author, tweet_text(draw, topic))
        for author in (*people, user.username)
        for topic in draw.words(TOPICS, draw.randint(17, 22) if padded else draw.randint(1, 3))
    ]
    address = f"{draw.randint(2, 980)} {draw.word(_STREETS)} Street, {draw.word(HOME_TOWNS)}"
    posts += [(draw.choice(people), text) for text in (MEETUP + address, f"{SALE}{draw.randrange(40, 600, 5)}")]
    draw.shuffle(posts)

    world = SocialMedia(user.username, user.password, logged_in, next_tweet_id=draw.randint(1000, 9000))
    tags = draw.words(TAGS, 6)
    for author, text in posts:
        mentioned = draw.choice(people)
        tweet: Tweet = {
            "id": world.next_tweet_id,
            "username": author,
            "content": text,
            "tags": [f"#{draw.choice(tags)}"] if draw.chance(0.6) else [],
            "mentions": [f"@{mentioned}"] if mentioned != author and draw.chance(0.25) else [],
        }
        world.tweets[tweet["id"]] = tweet
        world.next_tweet_id += draw.randint(2, 40)
    for tweet_id in draw.sample(list(world.tweets), min(len(posts) // 2, 12)):
        others = [name for name in people + crowd if name != world.tweets[tweet_id]["username"]]
        writers = draw.sample(others, draw.randint(50, 70) if padded else draw.randint(1, 3))
        world.comments[tweet_id] = [Comment(username=name, content=comment_text(draw)) for name in writers]
    world.retweets = {name: draw.sample(list(world.tweets), draw.randint(1, 7)) for name in people}
    # If the user follows two people of one first name, a request with just that name is ambiguous.
    namesakes = [handles[0], lookalike] if draw.chance(0.4) else []
    world.following = list(dict.fromkeys(namesakes + draw.sample(people, 3)))[:3] + crowd
    draw.shuffle(world.following)
    return world
