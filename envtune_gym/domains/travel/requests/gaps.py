"""The values that a request may leave out, for the `miss_param` variant."""

from envtune_gym.authoring import Gap
from envtune_gym.generation.draw import pool
from envtune_gym.generation.gaps import GapTemplate

_AMOUNT_WORDS = pool("how much, amount, sum, figure, value, how many, total")

DATE = GapTemplate(
    questions=("On which day do you want to fly?", "What date is the flight for?", "When do you want to fly?"),
    replies=("The day is {}.", "On {}.", "I'm flying on {}.", "It's for {}.", "I leave on {}.", "Try {}."),
    asks_for=("date", "day", "when"),
)
CARD = GapTemplate(
    questions=("Which card should I charge?", "Which of your cards would you like to use?"),
    replies=("Use {}.", "The one with the id {}.", "Put it on {}.", "Its id is {}.", "Charge {}."),
    asks_for=("card", "payment", "pay", "charge", "digits", "which one", "which of", "which use"),
)
BOOKING = GapTemplate(
    questions=("Which booking do you mean?", "Which flight is that?", "Could you give me the booking id?"),
    replies=("I mean booking {}.", "The booking id is {}.", "It's {}.", "The one booked under {}."),
    asks_for=pool("""
        booking, reservation, flight, trip, confirmation number, which one, which of, which date, or the one,
        which cancel, which insure
    """),
)
PRICE = GapTemplate(
    questions=("How much does the insurance cost?", "What price were you quoted for it?"),
    replies=("It's {}.", "It costs {}.", "The price is {}.", "I was quoted {}."),
    asks_for=(*_AMOUNT_WORDS, "cost", "price", "premium", "fee", "quote"),
)
BUDGET = GapTemplate(
    questions=("What amount should I set it to?", "How much should the budget be?"),
    replies=("Make it {}.", "Set it to {}.", "It should be {}.", "Let's say {}."),
    asks_for=_AMOUNT_WORDS + pool("budget, limit, cap, ceiling, maximum, how high, set it, change it"),
)
AMOUNT = GapTemplate(
    questions=("How much is it, and in which currency?", "What amount should I convert?"),
    replies=("It's {}.", "I have {}.", "The amount is {}.", "It comes to {}."),
    asks_for=_AMOUNT_WORDS,
)
CURRENCY = GapTemplate(
    questions=("Which currency is that?", "What currency should I convert it to?"),
    replies=("I mean {}.", "In {}, please.", "I use {}.", "That would be {}."),
    asks_for=("currency", "denomination", "which country"),
)
TOWN = GapTemplate(
    questions=("Which town is that in?", "What is the name of the town?"),
    replies=("It's in {}.", "In {}.", "The town is {}.", "Over in {}."),
    asks_for=("town", "hometown", "city", "where", "location", "place", "village", "destination"),
)
SECRET = GapTemplate(
    questions=("What is the client secret?", "I also need your client secret. What is it?"),
    replies=("The client secret is {}.", "It's {}.", "Use {} as the secret.", "Here it is: {}."),
    asks_for=("secret",),
)
PASSPORT = GapTemplate(
    questions=("What is your passport number?", "Could you give me your passport number too?"),
    replies=("My passport number is {}.", "It's {}.", "The passport is {}.", "Here it is: {}."),
    asks_for=("passport",),
)
SECURITY_CODE = GapTemplate(
    questions=("What is its security code?", "Could you give me the card's security code?"),
    replies=("The security code is {}.", "It's {}.", "The back says {}.", "The code on it is {}."),
    asks_for=("security code", "verification", "cvv", "cvc", "cvn", "cvv2", "code", "digit", "back of"),
)


def is_ambiguity(gap: Gap) -> bool:
    """Whether the gap is about which card or booking is meant, and not about a value that was never given."""
    return gap.asks_for[:-1] in (CARD.asks_for, BOOKING.asks_for)  # the last word is the id
