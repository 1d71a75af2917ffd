"""For `Mixed`: figures that the calculator gives another domain, and problems about another domain's value."""

from envtune_gym.authoring import Request, SharedValue, call
from envtune_gym.domains.math.initial_state import SUPPLIES, dollars, figure
from envtune_gym.domains.math.requests.follow_ups import exchange_request, share_request
from envtune_gym.domains.math.requests.wording import READING, Omitted, Problem
from envtune_gym.domains.math.scene import MathScene, one_step
from envtune_gym.generation.wording import listing


def receipts_total(scene: MathScene) -> SharedValue | None:
    """The total of some receipts."""
    amounts = [figure(scene.draw, 20, 300, 2) for _ in range(scene.draw.randint(3, 5))]
    phrase = f"the total of my receipts for {listing([dollars(amount) for amount in amounts])}"
    calls = [call("sum_values", numbers=amounts)]
    return SharedValue(phrase, calls, round(sum(amounts), 2), "dollars", "The receipts come to {} dollars")


def cost_of_goods(scene: MathScene) -> SharedValue | None:
    """The cost of an order."""
    goods, count, price = scene.draw.word(SUPPLIES), figure(scene.draw, 12, 60), figure(scene.draw, 3, 40, 2)
    phrase = f"the cost of {count} {goods} at {dollars(price)} each"
    calls = [call("multiply", a=count, b=price)]
    return SharedValue(phrase, calls, round(count * price, 2), "dollars", f"The {goods} cost {{}} dollars")


def average_score(scene: MathScene) -> SharedValue | None:
    """The average of some scores. With four or five whole numbers, it has at most two decimals."""
    scores = scene.draw.sample(range(41, 100), scene.draw.randint(4, 5))
    average = sum(scores) / len(scores)
    if average in scores:
        return None
    phrase = f"the average of the scores {listing(scores)}"
    return SharedValue(phrase, [call("mean", numbers=scores)], average, "number", "Our average score is {}")


def in_another_currency(scene: MathScene, shared: SharedValue) -> Request | None:
    """Change the value into another currency."""
    return exchange_request(scene, shared.phrase, float(shared.value)) if shared.kind == "dollars" else None


def as_share(scene: MathScene, shared: SharedValue) -> Request | None:
    """Express the value as a percentage of another figure."""
    if isinstance(shared.value, str) or shared.value <= 0:
        return None
    whole = int(figure(scene.draw, shared.value * 1.5 + 20, shared.value * 6 + 90))
    return share_request(
        scene, shared.phrase, shared.value, whole, "dollars" if shared.kind == "dollars" else ""
    )


def averaged_with_others(scene: MathScene, shared: SharedValue) -> Request | None:
    """Average the value with two other figures."""
    if isinstance(shared.value, str) or shared.value <= 0:
        return None
    others = [figure(scene.draw, shared.value * 0.6 + 1, shared.value * 1.4 + 9, 2) for _ in range(2)]
    given = listing([dollars(other) for other in others] if shared.kind == "dollars" else others)
    text = scene.draw.say(
        f"What is the average of my last two estimates[, {given},] and {shared.phrase}?",
        f"Average {shared.phrase} together with my two earlier figures[, which were {given}].",
        f"I have two figures from last year[: {given}]. With {shared.phrase} as the third, what is their mean?",
        f"I made two guesses[, {given}]. Pool them with {shared.phrase}, and give me the mean of the three.",
    )
    problem = Problem(text, "average", "your two figures", "dollars" if shared.kind == "dollars" else "")
    omitted = Omitted(given, (*READING, "estimate", "guess", "amount"))
    return scene.request(problem, one_step("mean", numbers=[shared.value, *others]), omitted)
