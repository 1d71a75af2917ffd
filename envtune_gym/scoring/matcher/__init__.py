"""Reads the text of an answer by rules, with no model.

`values` says whether it states a fact, `claims` whether it reports success or declines, `action_verbs` which
actions it claims, and `questions` what it asks for. The other modules serve these four. After changing a rule,
run `python -m tests.scoring.labelled tuning`, which lists the labelled answers that are judged wrongly.
"""
