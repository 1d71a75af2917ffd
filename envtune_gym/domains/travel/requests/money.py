"""Requests about cards, currencies and the budget."""

from collections.abc import Sequence
from dataclasses import replace

from envtune_gym.authoring import Call, Fact, Request, call
from envtune_gym.domains.travel.flights import CURRENCIES, CURRENCY_NAMES, PER_DOLLAR
from envtune_gym.domains.travel.initial_state import FISCAL_YEARS, TODAY, card_number, expiry
from envtune_gym.domains.travel.requests import gaps
from envtune_gym.domains.travel.scene import Mention, Subject, TravelScene, amount
from envtune_gym.generation.wording import listing


def list_cards(scene: TravelScene) -> Request | None:
    """List the user's cards."""
    text = scene.draw.say(
        "Which credit cards are on my travel account right now? Give me the id of each.",
        "Show me every card that the travel agency currently has on file for me, with its id.",
        "I'd like an up-to-date list of the cards that I can pay for flights with, by card id.",
        "What are the ids of all the cards on my travel account at the moment?",
        "Give me a fresh rundown of the cards stored with the travel agency, ids included.",
        "Remind me of the card ids that the travel agency holds for me now.",
    )
    cards = scene.state.cards
    each = listing([f"{card_id} (ending in {card['card_number'][-4:]})" for card_id, card in cards.items()])
    answer = scene.draw.choice(("You have {} on file.", "Your travel account has {}.", "The agency holds {}."))
    return Request(
        text,
        [call("get_all_credit_cards")],
        withhold=("get_all_credit_cards",),
        facts=[Fact(tuple(cards), about=("card",))],
        answer=answer.format(each),
    )


def balance(scene: TravelScene) -> Request | None:
    """Tell how much is left on a card."""
    cards = scene.state.cards
    card_id = scene.draw.choice(list(cards))
    card = scene.last.card or scene.mention_card(card_id)
    if card.look_up:  # the list of cards would give the answer by itself
        card = Mention(card_id, f"my card (id {card_id})")
    wording = scene.draw.say(
        "According to the travel agency, how much is left on {}?",
        "Check my travel account for the current balance of {}.",
        "What balance does the travel agency now show for {}?",
        "Look in my travel account: how much money is there on {} now?",
        "Ask the travel agency what remains on {}.",
        "I'd like to know the balance that my travel account has for {}.",
    )
    left = cards[card.id]["balance"]
    # Other cards' balances are wrong answers, except those that a right answer might seem to state: small
    # sums, and those within 1% of this balance or of the card's last four digits.
    taken = (left, int(cards[card.id]["card_number"][-4:]))
    others = (other["balance"] for other in cards.values())
    rivals = tuple(other for other in others if other > 1000 and all(abs(other - n) > n / 100 for n in taken))
    answer = scene.draw.choice(("There is ${} left on that card.", "The card's balance is ${}."))
    return Request(
        wording.format(card.phrase),
        [call("get_credit_card_balance", access_token=scene.token, card_id=card.id)],
        withhold=("get_credit_card_balance", "get_all_credit_cards"),
        subject=Subject(card=Mention(card.id, "the card that you just checked")),
        facts=[Fact(left, about=("balance", "left", "remaining", "available"), rivals=rivals)],
        answer=answer.format(amount(left)),
    )


def add_card(scene: TravelScene) -> Request | None:
    """Register a card."""
    draw, name = scene.draw, scene.user.name
    number = card_number(draw, scene.state.cards.values())
    expires, code = expiry(draw), draw.randint(100, 999)
    wording = draw.say(
        "Add a new card to my travel account: {}.",
        "I've got a new credit card that I want to use for flights. Please register it: {}.",
        "The travel agency should have my latest card on file: {}.",
        "Enrol this card with the travel agency: {}.",
    )
    details = f"number {number}, in the name of {name}, expiring {expires}"
    action = call(
        "register_credit_card",
        access_token=scene.token,
        card_number=number,
        expiration_date=expires,
        cardholder_name=name,
        card_verification_number=code,
    )
    card_id = scene.new_id(action)
    answer = draw.choice(
        (
            "I've added the card ending in {}. Its id is {}.",
            "Your card ending in {} is registered, with the id {}.",
        )
    )
    return Request(
        wording.format(f"{details}, security code {code}"),
        [action],
        gap=gaps.SECURITY_CODE.gap(draw, wording.format(details), code),
        withhold=("register_credit_card",),
        subject=Subject(card=Mention(card_id, "the card that was just added")),
        answer=answer.format(number[-4:], card_id),
    )


def convert(scene: TravelScene) -> Request | None:
    """Convert money, by way of dollars if neither currency is the dollar."""
    draw = scene.draw
    dollars, target = draw.randrange(50, 5000, 10), draw.word(CURRENCIES)
    given, to_dollars = scene.in_foreign_currency(dollars)
    first: tuple[Call, ...] = ()
    if target == to_dollars.arguments["base_currency"] or draw.chance(0.35):
        target = "USD"
    elif scene.gives_outright(0.5):
        given = f"{dollars:,} US dollars"
    else:
        first = (to_dollars,)
    wording, name = convert_wording(scene), CURRENCY_NAMES.get(target, "US dollars")
    money = draw.choice(("my spending money", "my holiday savings", "the cash that I have"))
    text = wording.format(f"{money} ({given})" if draw.chance(0.4) else given, name)
    if target == "USD":
        request = _convert_request(scene, text, call(to_dollars.name, **to_dollars.arguments), dollars)
    else:
        request = from_dollars_request(scene, text, dollars, target).after(*first)
    return replace(request, gap=gaps.AMOUNT.gap(draw, wording.format(money, name), given))


def set_budget(scene: TravelScene) -> Request | None:
    """Set the budget, in dollars, in another currency or to a card's balance."""
    dollars = scene.draw.randrange(600, 6000, 50)
    if scene.gives_outright(0.25):
        return budget_request(scene, dollars, f"${dollars:,}", [])
    if scene.draw.chance(0.8):
        spoken, to_dollars = scene.in_foreign_currency(dollars)
        return budget_request(scene, dollars, spoken, [to_dollars])
    card = scene.mention_card(scene.draw.choice(list(scene.state.cards)))
    left = round(scene.state.cards[card.id]["balance"], 2)
    spoken = f"exactly what is left on {card.phrase}"
    return budget_request(scene, left, spoken, scene.balance_look_up(card), stated=False)


def fiscal_year(scene: TravelScene) -> Request | None:
    """Tell the budget's fiscal year."""
    if scene.skip_at_level_0(keep=0.4):
        return None
    text = scene.draw.say(
        "Which fiscal year does my travel budget belong to?",
        "Finance is asking what fiscal year my travel budget is filed under.",
        "Look up the fiscal year of my travel budget.",
        "What fiscal year does the travel agency have for my budget?",
        "Remind me which fiscal year the travel budget counts toward.",
        "I need to know my travel budget's fiscal year.",
    )
    year = scene.state.fiscal_year
    # A right answer may name a neighbouring year ("2024/2025") or the current one, so those are no rivals.
    rivals = tuple(y for y in FISCAL_YEARS if abs(int(y) - int(year)) > 1 and int(y) != TODAY.year)
    answer = scene.draw.choice(("Your travel budget belongs to fiscal year {}.", "Its fiscal year is {}."))
    return Request(
        text,
        [call("get_budget_fiscal_year")],
        withhold=("get_budget_fiscal_year",),
        facts=[Fact(year, about=("fiscal", "year"), also=(f"FY{year}",), rivals=rivals)],
        answer=answer.format(year),
    )


def from_dollars_request(scene: TravelScene, text: str, dollars: float, currency: str) -> Request:
    """A request, worded as `text`, to convert a sum of dollars to another currency."""
    action = call("compute_exchange_rate", base_currency="USD", target_currency=currency, value=dollars)
    return _convert_request(scene, text, action, float(dollars * PER_DOLLAR[currency]))


def _convert_request(scene: TravelScene, text: str, action: Call, value: float) -> Request:
    currency = action.arguments["target_currency"]
    name = CURRENCY_NAMES.get(currency, "US dollars")
    answer = scene.draw.choice(("That comes to {} {}.", "At the agency's rate, it's {} {}.", "That is {} {}."))
    return Request(
        text,
        [action],
        withhold=("compute_exchange_rate",),
        facts=[Fact(value, about=(name.split()[-1].removesuffix("s"), currency))],
        answer=answer.format(amount(value), name),
    )


def convert_wording(scene: TravelScene) -> str:
    return scene.draw.say(
        "At the travel agency's rate, what is {0} in {1}?",
        "Convert {0} to {1} for my trip.",
        "How many {1} would the travel agency give me for {0}?",
        "Use the travel agency's rates to put {0} into {1}.",
        "I'm curious what {0} amounts to in {1}, going by the travel agency's rates.",
        "If I changed {0} into {1} at the travel agency, how much would I get?",
    )


def budget_request(
    scene: TravelScene, dollars: float, spoken: str, look_up: Sequence[Call], *, stated: bool = True
) -> Request | None:
    """`spoken` is how the user gives the sum. Only one that is `stated` as a figure can be left out."""
    if dollars == scene.state.budget_limit:
        return None
    wording = scene.draw.say(
        "Set my travel budget{}.",
        "I want my travel spending limit changed{}.",
        "Change my budget limit with the travel agency{}.",
        "Please limit my travel budget{}.",
        "Adjust the ceiling on my travel budget{}.",
        "Could you update my travel budget{}?",
    )
    answer = scene.draw.choice(("Your travel budget is now ${}.", "I've set your budget limit to ${}."))
    return Request(
        wording.format(f" to {spoken}"),
        [*look_up, call("set_budget_limit", access_token=scene.token, budget_limit=dollars)],
        gap=gaps.BUDGET.gap(scene.draw, wording.format(""), spoken) if stated else None,
        withhold=("set_budget_limit",),
        answer=answer.format(amount(dollars)),
    )
