"""For `Mixed`: figures that another domain may need worked out, and problems about another domain's figures."""

from envtune_gym.authoring import Request, SharedValue, call
from envtune_gym.domains.math.follow_ups import exchange, share_of
from envtune_gym.domains.math.scene import MathScene, one_step
from envtune_gym.domains.math.stories import READING, Blank, Story
from envtune_gym.domains.math.worlds import SUPPLIES, dollars, figure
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


def in_another_currency(scene: MathScene, fact: SharedValue) -> Request | None:
    """Change it into another currency."""
    return exchange(scene, fact.phrase, float(fact.value)) if fact.kind == "dollars" else None


def as_share(scene: MathScene, fact: SharedValue) -> Request | None:
    """Express it as a percentage of another figure."""
    if isinstance(fact.value, str) or fact.value <= 0:
        return None
    whole = int(figure(scene.draw, fact.value * 1.5 + 20, fact.value * 6 + 90))
    return share_of(scene, fact.phrase, fact.value, whole, "dollars" if fact.kind == "dollars" else "")


def averaged_with_others(scene: MathScene, fact: SharedValue) -> Request | None:
    """Average it with other figures."""
    if isinstance(fact.value, str) or fact.value <= 0:
        return None
    others = [figure(scene.draw, fact.value * 0.6 + 1, fact.value * 1.4 + 9, 2) for _ in range(2)]
    given = listing([dollars(other) for other in others] if fact.kind == "dollars" else others)
    text = scene.draw.say(
        f"What is the average of my last two estimates[, {given},] and {fact.phrase}?",
        f"Average {fact.phrase} together with my two earlier figures[, which were {given}].",
        f"I have two figures from last year[: {given}]. With {fact.phrase} as the third, what is their mean?",
        f"I made two guesses[, {given}]. Pool them with {fact.phrase}, and give me the mean of the three.",
    )
    story = Story(text, "average", "your two figures", "dollars" if fact.kind == "dollars" else "")
    blank = Blank(given, (*READING, "estimate", "guess", "amount"))
    return scene.pose(story, one_step("mean", numbers=[fact.value, *others]), blank)
