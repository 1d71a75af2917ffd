"""Measures leakage: whether wording predicts a missing value, and whether test requests occur in training.

`python -m tests.generated.leakage NAME...` prints the figures.
"""

import math
import re
import sys
from collections import Counter

from tests.generated.sampling import sample


def _requests(name, split, count):
    """The words of requests that lack a value, and of as many complete ones from the same place in a task."""
    vague, complete = [], []
    lacking = sample(name, count, split=split, variant="miss_param")
    for task, base in zip(lacking, sample(name, count, split=split), strict=True):
        index = next(index for index, turn in enumerate(task.turns) if not turn.calls)
        vague.append(task.turns[index].request)
        complete.append(base.turns[min(index, len(base.turns) - 1)].request)
    return [[set(re.findall(r"[a-z]+|\d", text.lower())) for text in texts] for texts in (vague, complete)]


def classifier(name, count=600):
    """The AUC on test wordings of naive Bayes on a bag of words, and its weights, learned from train."""
    vague, complete = (
        Counter(word for bag in bags for word in bag) for bags in _requests(name, "train", count)
    )
    weights = {word: math.log((vague[word] + 1) / (complete[word] + 1)) for word in vague | complete}
    high, low = (
        [sum(weights.get(w, 0) for w in bag) for bag in bags] for bags in _requests(name, "test", count // 2)
    )
    return sum((a > b) + (a == b) / 2 for a in high for b in low) / (len(high) * len(low)), weights


def overlap(name, count=600):
    """The share of test requests that occur word for word in training, and those requests."""
    train, test = (
        [turn.request for task in sample(name, n, split=split, variant="all") for turn in task.turns]
        for split, n in (("train", count), ("test", count // 2))
    )
    seen = set(train)
    repeated = [request for request in test if request in seen]
    return len(repeated) / len(test), repeated


if __name__ == "__main__":
    for name in sys.argv[1:]:
        auc, weights = classifier(name)
        share, repeated = overlap(name)
        ranked = sorted(weights, key=weights.get)
        print(f"{name}: AUC {auc:.2f}, word for word {share:.1%} {Counter(repeated).most_common(3)}")
        print("  vague:", *ranked[:-16:-1], "\n  complete:", *ranked[:15])
