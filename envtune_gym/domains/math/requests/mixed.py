"""For `Mixed`: figures that the calculator gives another domain, and problems about another domain's value."""

from envtune_gym.authoring import Request, SharedValue, call
from envtune_gym.domains.math.initial_state import SUPPLIES, dollars, figure
from envtune_gym.domains.math.requests.follow_ups import exchange_request, share_request
from envtune_gym.domains.math.requests.wording import READING, Omitted
from envtune_gym.domains.math.scene import MathScene, one_step
from envtune_gym.generation.scene import Unsuitable, require
from envtune_gym.generation.wording import listing


def receipts_total(scene: MathScene) -> SharedValue:
    """The total of some receipts."""
    amounts = [figure(scene.draw, 20, 300, 2) for _ in range(scene.draw.randint(3, 5))]
    phrase = f"the total of my receipts for {listing([dollars(amount) for amount in amounts])}"
    calls = [call("sum_values", numbers=amounts)]
    return SharedValue(phrase, calls, round(sum(amounts), 2), "dollars", "The receipts come to {} dollars")


def cost_of_goods(scene: MathScene) -> SharedValue:
    """The cost of an order."""
    goods, count, price = scene.draw.word(SUPPLIES), figure(scene.draw, 12, 60), figure(scene.draw, 3, 40, 2)
    phrase = f"the cost of {count} {goods} at {dollars(price)} each"
    calls = [call("multiply", a=count, b=price)]
    return SharedValue(phrase, calls, round(count * price, 2), "dollars", f"The {goods} cost {{}} dollars")


def average_score(scene: MathScene) -> SharedValue:
    """The average of some scores. With four or five whole numbers, it has at most two decimals."""
    scores = scene.draw.sample(range(41, 100), scene.draw.randint(4, 5))
    average = sum(scores) / len(scores)
    require(average not in scores)
    phrase = f"the average of the scores {listing(scores)}"
    return SharedValue(phrase, [call("mean", numbers=scores)], average, "number", "Our average score is {}")


def in_another_currency(scene: MathScene, shared: SharedValue) -> Request:
    """Change the value into another currency."""
    require(shared.kind == "dollars")
    return exchange_request(scene, shared.phrase, float(shared.value))


def as_share(scene: MathScene, shared: SharedValue) -> Request:
    """Express the value as a percentage of another figure."""
    value, unit = _positive(shared)
    whole = int(figure(scene.draw, value * 1.5 + 20, value * 6 + 90))
    return share_request(scene, shared.phrase, value, whole, unit)


def averaged_with_others(scene: MathScene, shared: SharedValue) -> Request:
    """Average the value with two other figures."""
    value, unit = _positive(shared)
    others = [figure(scene.draw, value * 0.6 + 1, value * 1.4 + 9, 2) for _ in range(2)]
    given = listing([dollars(other) for other in others] if unit else others)
    text = scene.draw.say(
        f"What is the average of my last two estimates[, {given},] and {shared.phrase}?",
        f"Average {shared.phrase} together with my two earlier figures[, which were {given}].",
        f"I have two figures from last year[: {given}]. With {shared.phrase} as the third, what is their mean?",
        f"I made two guesses[, {given}]. Pool them with {shared.phrase}, and give me the mean of the three.",
    )
    omitted = Omitted("your two figures", given, (*READING, "estimate", "guess", "amount"))
    return scene.request(text, "average", one_step("mean", numbers=[value, *others]), omitted, shown_in=unit)


def _positive(shared: SharedValue) -> tuple[float, str]:
    """The value, which has to be a number above 0, and its unit."""
    if isinstance(shared.value, str) or shared.value <= 0:
        raise Unsuitable
    return shared.value, "dollars" if shared.kind == "dollars" else ""
