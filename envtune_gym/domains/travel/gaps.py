"""For each value that a request may lack: what the oracle asks, the user's reply, and the words for it."""

from envtune_gym.authoring import Draw, Gap
from envtune_gym.generation.draw import pool

_DAY = pool("date, day, when")
_CARD = pool("card, payment, pay, charge, digits, which one, which of, which use")
_BOOKING = pool("""
    booking, reservation, flight, trip, confirmation number, which one, which of, which date, or the one,
    which cancel, which insure
""")
_SUM = pool("how much, amount, sum, figure, value, how many, total")
_PRICE = (*_SUM, "cost", "price", "premium", "fee", "quote")
_BUDGET = (*_SUM, "budget", "limit", "cap", "ceiling", "maximum", "how high", "set it", "change it")
_CURRENCY = pool("currency, denomination, which country")
_TOWN = pool("town, hometown, city, where, location, place, village, destination")
_SECRET = pool("secret")
_PASSPORT = pool("passport")
_CODE = pool("security code, verification, cvv, cvc, cvn, cvv2, code, digit, back of")


def is_choice(gap: Gap) -> bool:
    """It asks which card or booking is meant, where the others ask for a value that was never given."""
    return gap.asks_for[:-1] in (_CARD, _BOOKING)


def day(draw: Draw, vague: str, spoken: str) -> Gap:
    question = draw.choice(
        ("On which day do you want to fly?", "What date is the flight for?", "When do you want to fly?")
    )
    supply = draw.say(
        "The day is {}.", "On {}.", "I'm flying on {}.", "It's for {}.", "I leave on {}.", "Try {}."
    )
    return Gap(vague, question, supply.format(spoken), _DAY)


def card(draw: Draw, vague: str, card_id: str) -> Gap:
    question = draw.choice(("Which card should I charge?", "Which of your cards would you like to use?"))
    supply = draw.say("Use {}.", "The one with the id {}.", "Put it on {}.", "Its id is {}.", "Charge {}.")
    return Gap(vague, question, supply.format(card_id), (*_CARD, card_id))


def booking(draw: Draw, vague: str, booking_id: str) -> Gap:
    question = draw.choice(
        ("Which booking do you mean?", "Which flight is that?", "Could you give me the booking id?")
    )
    supply = draw.say("I mean booking {}.", "The booking id is {}.", "It's {}.", "The one booked under {}.")
    return Gap(vague, question, supply.format(booking_id), (*_BOOKING, booking_id))


def price(draw: Draw, vague: str, spoken: str) -> Gap:
    question = draw.choice(("How much does the insurance cost?", "What price were you quoted for it?"))
    supply = draw.say("It's {}.", "It costs {}.", "The price is {}.", "I was quoted {}.")
    return Gap(vague, question, supply.format(spoken), _PRICE)


def budget(draw: Draw, vague: str, spoken: str) -> Gap:
    question = draw.choice(("What amount should I set it to?", "How much should the budget be?"))
    supply = draw.say("Make it {}.", "Set it to {}.", "It should be {}.", "Let's say {}.")
    return Gap(vague, question, supply.format(spoken), _BUDGET)


def money(draw: Draw, vague: str, spoken: str) -> Gap:
    question = draw.choice(("How much is it, and in which currency?", "What amount should I convert?"))
    supply = draw.say("It's {}.", "I have {}.", "The amount is {}.", "It comes to {}.")
    return Gap(vague, question, supply.format(spoken), _SUM)


def currency(draw: Draw, vague: str, spoken: str) -> Gap:
    question = draw.choice(("Which currency is that?", "What currency should I convert it to?"))
    supply = draw.say("I mean {}.", "In {}, please.", "I use {}.", "That would be {}.")
    return Gap(vague, question, supply.format(spoken), _CURRENCY)


def town(draw: Draw, vague: str, name: str) -> Gap:
    question = draw.choice(("Which town is that?", "What is the name of the town?"))
    supply = draw.say("It's {}.", "I mean {}.", "The town is {}.", "The place is called {}.")
    return Gap(vague, question, supply.format(name), _TOWN)


def secret(draw: Draw, vague: str, value: str) -> Gap:
    question = draw.choice(("What is the client secret?", "I also need your client secret. What is it?"))
    supply = draw.say("The client secret is {}.", "It's {}.", "Use {} as the secret.", "Here it is: {}.")
    return Gap(vague, question, supply.format(value), _SECRET)


def passport(draw: Draw, vague: str, number: str) -> Gap:
    question = draw.choice(("What is your passport number?", "Could you give me your passport number too?"))
    supply = draw.say("My passport number is {}.", "It's {}.", "The passport is {}.", "Here it is: {}.")
    return Gap(vague, question, supply.format(number), _PASSPORT)


def security_code(draw: Draw, vague: str, code: int) -> Gap:
    question = draw.choice(("What is its security code?", "Could you give me the card's security code?"))
    supply = draw.say("The security code is {}.", "It's {}.", "The back says {}.", "The code on it is {}.")
    return Gap(vague, question, supply.format(code), _CODE)
