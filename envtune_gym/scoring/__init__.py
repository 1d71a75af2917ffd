"""The checks that decide whether a turn passed. Start with `strict.py` and `complete.py`, which list them.

To add a check, write a frozen dataclass with `judge(evidence) -> Verdict` (see `core/checks.py`; `state.py` is
a short example), and yield it from `complete._checks`. `strict` is released, so its checks stay as they are.
Rules that read the text of an answer go in `matcher/`. A benchmark's own checks are in `suites/NAME/scoring/`.
"""
