"""Requests about cards, currencies and the budget."""

from collections.abc import Sequence

from envtune_gym.authoring import Call, Fact, Request, call
from envtune_gym.domains.travel.flights import CURRENCIES, CURRENCY_NAMES, PER_DOLLAR
from envtune_gym.domains.travel.initial_state import FISCAL_YEARS, TODAY, card_number, expiry
from envtune_gym.domains.travel.requests import gaps
from envtune_gym.domains.travel.scene import Mention, Subject, TravelScene, amount
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.phrasing import ask_for, ask_to, with_reason, with_slip
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import listing


def list_cards(scene: TravelScene) -> Request:
    """List the user's cards."""
    wanted = scene.draw.say("the ids of all the cards now on my travel account", "all my travel cards, by id")
    text = ask_for(scene.draw, wanted, "I've lost track of them.", "It's for our audit.", "Finance is asking.")
    cards = scene.state.cards
    each = listing([f"{card_id} (ending in {card['card_number'][-4:]})" for card_id, card in cards.items()])
    answers = (f"You have {each} on file.", f"Your travel account has {each}.", f"The agency holds {each}.")
    return scene.ask(text, [call("get_all_credit_cards")], answers, facts=[Fact(tuple(cards), about=("card",))])


def balance(scene: TravelScene) -> Request:
    """Tell how much is left on a card."""
    cards = scene.state.cards
    card = scene.last.card or scene.mention_card(scene.pick(list(cards)))
    # If the cards had to be listed, that list would give the answer by itself.
    phrase = f"my card (id {card.id})" if card.look_up else card.phrase
    text = scene.draw.say(f"How much is left on {phrase} now?", f"What's the current balance on {phrase}?")
    text = with_reason(scene.draw, text, "I don't want to overspend.", "This month was costly.", "Be gentle.")
    left = cards[card.id]["balance"]
    # Other cards' balances are wrong answers, except those that a right answer might seem to state: small
    # sums, and those within 1% of this balance or of the card's last four digits.
    taken = (left, int(cards[card.id]["card_number"][-4:]))
    others = (other["balance"] for other in cards.values())
    rivals = tuple(other for other in others if other > 1000 and all(abs(other - n) > n / 100 for n in taken))
    return scene.ask(
        text,
        [scene.token_call("get_credit_card_balance", card_id=card.id)],
        (f"There is ${amount(left)} left on that card.", f"The card's balance is ${amount(left)}."),
        withhold=("get_credit_card_balance", "get_all_credit_cards"),
        subject=Subject(card=Mention(card.id, "the card that you just checked")),
        facts=[Fact(left, about=("balance", "left", "remaining", "available"), rivals=rivals)],
    )


def add_card(scene: TravelScene) -> Request:
    """Register a card."""
    draw, name = scene.draw, scene.user.name
    number, expires, code = card_number(draw, scene.state.cards.values()), expiry(draw), draw.randint(100, 999)
    security = gaps.SECURITY_CODE.detail(f", security code {code}", "", code)
    details = f"number {number}, in the name of {name}, expiring {expires}{security}"
    wording = draw.say(
        f"Add a new card to my travel account: {details}.",
        f"I've got a new credit card that I want to use for flights. Please register it: {details}.",
        f"My new card came today. Can you save it to my travel account? It's {details}.",
        f"Put this card on file with the travel agency, please: {details}.",
    )
    front = {"card_number": number, "expiration_date": expires, "cardholder_name": name}
    action = scene.token_call("register_credit_card", **front, card_verification_number=code)
    card = Mention(scene.new_id(action), "the card that was just added")
    answers = (
        f"I've added the card ending in {number[-4:]}. Its id is {card.id}.",
        f"Your card ending in {number[-4:]} is registered, with the id {card.id}.",
    )
    return scene.ask(wording, [action], answers, security, subject=Subject(card=card))


def convert(scene: TravelScene) -> Request:
    """Convert money, by way of dollars if neither currency is the dollar."""
    draw = scene.draw
    dollars, target = draw.randrange(50, 5000, 10), draw.word(CURRENCIES)
    given, to_dollars = scene.in_foreign_currency(dollars)
    first = [to_dollars]
    if target == to_dollars.arguments["base_currency"] or draw.chance(0.35):
        target = "USD"
    elif scene.gives_outright(0.5):
        given, first = f"{dollars:,} US dollars", []
    own = draw.choice(("my spending money", "my holiday fund", "my daily allowance"))
    money = gaps.AMOUNT.detail(f"{own} of {given}" if draw.chance(0.4) else given, own, given)
    wording = convert_wording(scene, str(money), CURRENCY_NAMES.get(target, "US dollars"))
    if target == "USD":
        return _convert_request(scene, wording, call(to_dollars.name, **to_dollars.arguments), dollars, money)
    return from_dollars_request(scene, wording, dollars, target, money).after(*first)


def set_budget(scene: TravelScene) -> Request:
    """Set the budget, in dollars, in another currency or to a card's balance."""
    dollars = scene.draw.randrange(600, 6000, 50)
    if scene.gives_outright(0.25):
        return budget_request(scene, dollars, with_slip(scene, f"${dollars:,}", f"${dollars + 500:,}"), [])
    if scene.draw.chance(0.8):
        spoken, to_dollars = scene.in_foreign_currency(dollars)
        return budget_request(scene, dollars, spoken, [to_dollars])
    card = scene.mention_card(scene.pick(list(scene.state.cards)))
    left, spoken = round(scene.state.cards[card.id]["balance"], 2), f"exactly what is left on {card.phrase}"
    return budget_request(scene, left, spoken, scene.balance_look_up(card), stated=False)


def fiscal_year(scene: TravelScene) -> Request:
    """Tell the budget's fiscal year. It is rare at level 0, since the answer can be guessed."""
    require(scene.level or scene.draw.chance(0.4))
    wanted = scene.draw.say("the fiscal year of my travel budget", "my travel budget's fiscal year")
    text = ask_for(scene.draw, wanted, "Finance is asking.", "The expense form wants it.", "I always forget.")
    year = scene.state.fiscal_year
    # A right answer may name a neighbouring year ("2024/2025") or the current one, so those are no rivals.
    rivals = tuple(y for y in FISCAL_YEARS if abs(int(y) - int(year)) > 1 and int(y) != TODAY.year)
    fact = Fact(year, about=("fiscal", "year"), also=(f"FY{year}",), rivals=rivals)
    answers = (f"Your travel budget belongs to fiscal year {year}.", f"Its fiscal year is {year}.")
    return scene.ask(text, [call("get_budget_fiscal_year")], answers, facts=[fact])


def from_dollars_request(
    scene: TravelScene, wording: str, dollars: float, currency: str, *details: Detail
) -> Request:
    """A request to convert a sum of dollars to another currency."""
    action = call("compute_exchange_rate", base_currency="USD", target_currency=currency, value=dollars)
    return _convert_request(scene, wording, action, float(dollars * PER_DOLLAR[currency]), *details)


def _convert_request(scene: TravelScene, wording: str, action: Call, value: float, *details: Detail) -> Request:
    currency = action.arguments["target_currency"]
    name = CURRENCY_NAMES.get(currency, "US dollars")
    total, fact = f"{amount(value)} {name}", Fact(value, about=(name.split()[-1].removesuffix("s"), currency))
    answers = (f"That comes to {total}.", f"At the agency's rate, it's {total}.", f"That is {total}.")
    return scene.ask(wording, [action], answers, *details, facts=[fact])


def convert_wording(scene: TravelScene, money: str, currency: str) -> str:
    question = scene.draw.say(
        f"What is {money} in {currency}?",
        f"How many {currency} would I get for {money}?",
        f"Convert {money} to {currency} at the current rate.",
        f"If I changed {money} into {currency} today, how much would I get?",
    )
    return with_reason(scene.draw, question, "I'm working out my costs.", "I'm going abroad.", "Just curious.")


def budget_request(
    scene: TravelScene, dollars: float, spoken: str, look_up: Sequence[Call], *, stated: bool = True
) -> Request:
    """`spoken` is how the user gives the sum. Only one that is `stated` as a figure can be left out."""
    require(dollars != scene.state.budget_limit)
    to = gaps.BUDGET.detail(f" to {spoken}", "" if stated else None, spoken)
    action = scene.draw.say("set my travel budget", "change my travel budget limit", "update my travel budget")
    wording = ask_to(scene.draw, f"{action}{to}", "Finance has new rules.", "I've redone my sums.")
    answers = (f"Your travel budget is now ${amount(dollars)}.", f"I've set the limit to ${amount(dollars)}.")
    calls = [*look_up, scene.token_call("set_budget_limit", budget_limit=dollars)]
    return scene.ask(wording, calls, answers, to)
