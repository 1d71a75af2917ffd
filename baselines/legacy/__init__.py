"""The warm-up of the `cpu` recipe, which pretrains a model of 0.5M weights from scratch.

It is kept so that recipes with a `[warm_up]` section go on working. Only `RunFolder.make_warm_up` imports it.
"""
