"""The rule-based customer. `scripted` is the entry point.

A message is split into `sentences` and `clauses`. The `parser` turns those into steps on the phone, using
`requests`. `actions` carries the steps out, and `reports` puts the results into words. The phrases that they
know are in `vocabulary.toml`. Questions that need no phone go to `answers`.
"""
