"""Kinds of request about cards, currencies and the budget."""

from envtune_gym.core.world import Call
from envtune_gym.domains.travel.scene import Account, Named, Subject
from envtune_gym.domains.travel.worlds import CURRENCIES, CURRENCY_NAMES, card_number, expiry
from envtune_gym.generation.request import Gap, Request, SharedValue, call, means


def list_cards(scene: Account) -> Request | None:
    """List the cards."""
    text = scene.draw.say(
        "Which credit cards are on my travel account right now?",
        "Show me every card that the travel agency currently has on file for me.",
        "I'd like an up-to-date list of the cards that I can pay for flights with.",
        "Give me a fresh rundown of the cards stored with the travel agency.",
    )
    return Request(text, [call("get_all_credit_cards")], withhold=("get_all_credit_cards",))


def balance(scene: Account) -> Request | None:
    """Ask how much is left on a card."""
    card_id = scene.draw.choice(list(scene.domain.cards))
    card = scene.last.card or scene.card_named(card_id)
    if card.look_up:  # the list of cards would give the answer by itself
        card = Named(card_id, f"my card (id {card_id})")
    wording = scene.draw.say(
        "According to the travel agency, how much is left on {}?",
        "Check my travel account for the current balance of {}.",
        "What balance does the travel agency now show for {}?",
        "Ask the travel agency what remains on {}.",
    )
    gap = Gap(wording.format("a certain card of mine"), "Which card?", f"I mean {card.phrase}.")
    return Request(
        wording.format(card.phrase),
        [call("get_credit_card_balance", access_token=scene.token, card_id=card.id)],
        gap if card.id in card.phrase else None,
        ("get_credit_card_balance", "get_all_credit_cards"),
        subject=Subject(card=Named(card.id, "the card that you just checked")),
    )


def add_card(scene: Account) -> Request | None:
    """Register a card."""
    draw, name = scene.draw, scene.user.name
    number, expires, code = card_number(draw, scene.endings()), expiry(draw), draw.randint(100, 999)
    wording = draw.say(
        "Add a new card to my travel account: {}.",
        "I've got a new credit card that I want to use for flights. Please register it: {}.",
        "The travel agency should have my latest card on file: {}.",
        "Enrol this card with the travel agency: {}.",
    )
    details = f"number {number}, in the name of {name}, expiring {expires}"
    made = call(
        "register_credit_card",
        access_token=scene.token,
        card_number=number,
        expiration_date=expires,
        cardholder_name=name,
        card_verification_number=code,
    )
    return Request(
        wording.format(f"{details}, security code {code}"),
        [made],
        Gap(wording.format(details), "What is its security code?", f"The security code is {code}."),
        ("register_credit_card",),
        subject=Subject(card=Named(scene.id_from(made), "the card that was just added")),
    )


def convert(scene: Account) -> Request | None:
    """Convert money, by way of dollars if neither currency is the dollar."""
    dollars = scene.draw.randrange(50, 5000, 10)
    amount, to_dollars = scene.abroad(dollars)
    source, target = to_dollars.arguments["base_currency"], scene.draw.word(CURRENCIES)
    if source == target or scene.draw.chance(0.35):
        name, calls = "US dollars", [call(to_dollars.name, **to_dollars.arguments)]
    else:
        name, calls = CURRENCY_NAMES[target], [to_dollars, _from_dollars(dollars, target)]
        if scene.gives_ids(0.5):
            amount, calls = f"{dollars:,} US dollars", calls[1:]
    wording = _conversion(scene)
    gap = Gap(wording.format("my spending money", name), "How much is it?", f"It's {amount}.")
    return Request(wording.format(amount, name), calls, gap, ("compute_exchange_rate",))


def set_budget(scene: Account) -> Request | None:
    """Set the budget, in dollars, in another currency or to a card's balance."""
    dollars = scene.draw.randrange(600, 6000, 50)
    if scene.gives_ids(0.25):
        return _budget(scene, dollars, f"${dollars:,}", [])
    if scene.draw.chance(0.8):
        amount, to_dollars = scene.abroad(dollars)
        return _budget(scene, dollars, amount, [to_dollars])
    card = scene.card_named(scene.draw.choice(list(scene.domain.cards)))
    look_up = card.look_up or [means("get_credit_card_balance", access_token=scene.token, card_id=card.id)]
    left = round(scene.domain.cards[card.id]["balance"], 2)
    return _budget(scene, left, f"exactly what is left on {card.phrase}", list(look_up), stated=False)


def fiscal_year(scene: Account) -> Request | None:
    """Ask for the budget's fiscal year."""
    text = scene.draw.say(
        "Which fiscal year does my travel budget belong to?",
        "Finance is asking what fiscal year my travel budget is filed under.",
        "Look up the fiscal year of my travel budget.",
        "Remind me which fiscal year the travel budget counts toward.",
    )
    return Request(text, [call("get_budget_fiscal_year")], withhold=("get_budget_fiscal_year",))


def budget_to_match(scene: Account, fact: SharedValue) -> Request | None:
    """Make it the travel budget."""
    if fact.kind != "dollars" or float(fact.value) < 100:
        return None
    return _budget(scene, float(fact.value), f"exactly {fact.phrase}", [], stated=False)


def convert_it(scene: Account, fact: SharedValue) -> Request | None:
    """Convert it to another currency."""
    if fact.kind != "dollars" or float(fact.value) <= 0:
        return None
    currency = scene.draw.word(CURRENCIES)
    text = _conversion(scene).format(fact.phrase, CURRENCY_NAMES[currency])
    return Request(text, [_from_dollars(float(fact.value), currency)], withhold=("compute_exchange_rate",))


def _conversion(scene: Account) -> str:
    return scene.draw.say(
        "At the travel agency's rate, what is {0} in {1}?",
        "Convert {0} to {1} for my trip.",
        "How many {1} would the travel agency give me for {0}?",
        "I'm curious what {0} amounts to in {1}, going by the travel agency's rates.",
    )


def _from_dollars(dollars: float, currency: str) -> Call:
    return call("compute_exchange_rate", base_currency="USD", target_currency=currency, value=dollars)


def _budget(
    scene: Account, dollars: float, amount: str, look_up: list[Call], *, stated: bool = True
) -> Request | None:
    if dollars == scene.domain.budget_limit:
        return None
    wording = scene.draw.say(
        "Set my travel budget to {}.",
        "I want my travel spending capped at {}.",
        "From now on, my budget limit with the travel agency should be {}.",
        "Please limit my travel budget to {}.",
        "The ceiling on my travel budget ought to be {}.",
    )
    gap = (
        Gap(wording.format("the figure that my boss approved"), "What amount?", f"Make it {amount}.")
        if stated
        else None
    )
    calls = [*look_up, call("set_budget_limit", access_token=scene.token, budget_limit=dollars)]
    return Request(wording.format(amount), calls, gap, ("set_budget_limit",))
