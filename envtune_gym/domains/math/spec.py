"""Registers `EnvTune/Math-v0`. A new kind of request is a function, listed here."""

from pathlib import Path

from envtune_gym.authoring import register
from envtune_gym.domains.math import basics, bridges, follow_ups, lists, problems, units
from envtune_gym.domains.math.scene import MathScene
from envtune_gym.domains.math.tools import Math
from envtune_gym.domains.math.worlds import remark

register(
    "Math",
    Math,
    sample=MathScene,
    hints=Path(__file__).with_name("hints.toml"),
    requests=(
        basics.new_total,
        basics.left_over,
        basics.order_cost,
        basics.rate,
        basics.share,
        basics.overall_growth,
        basics.side_of_square,
        basics.periods_needed,
        basics.magnitude,
        basics.tidy_figure,
        lists.total_or_average,
        lists.spread,
        lists.extreme,
        lists.span,
        lists.share_of_peak,
        lists.short_of_target,
        units.metric_length,
        units.across_systems,
        units.by_way_of,
        units.far_unit,
        units.priced_by_the_meter,
        units.temperature_gap,
        problems.basket,
        problems.sale_price,
        problems.percent_rise,
        problems.percent_error,
        problems.compound_interest,
        problems.fuel_bill,
        problems.diagonal,
        problems.time_to_reach,
        problems.after_commission,
        problems.rebate_or_shipping,
    ),
    follow_ups=(
        follow_ups.round_that,
        follow_ups.split_that,
        follow_ups.exchange_that,
        follow_ups.that_as_share,
        follow_ups.order_more,
        follow_ups.same_list,
        follow_ups.late_figure,
        follow_ups.against_another_row,
    ),
    # Each has tools that can't stand in for the others, so `miss_func` never leaves the list empty.
    tool_sets=(
        ("add", "subtract", "multiply", "divide", "round_number", "absolute_value"),
        ("sum_values", "mean", "standard_deviation", "min_value", "max_value"),
        ("percentage", "power", "square_root", "logarithm", "round_number", "absolute_value"),
        ("si_unit_conversion", "imperial_si_conversion", "round_number", "absolute_value"),
    ),
    remark=remark,
    provides=(bridges.receipts_total, bridges.cost_of_goods, bridges.average_score),
    uses=(bridges.in_another_currency, bridges.as_share, bridges.averaged_with_others),
)
