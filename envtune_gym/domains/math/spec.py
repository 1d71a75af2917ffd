"""Registers `EnvTune/Math-v0`. A new kind of request is a function, listed here."""

from pathlib import Path

from envtune_gym.authoring import register
from envtune_gym.domains.math.initial_state import remark
from envtune_gym.domains.math.requests import follow_ups, lists, mixed, multi_step, single_step, units
from envtune_gym.domains.math.scene import MathScene
from envtune_gym.domains.math.tools import Math

register(
    "Math",
    Math,
    sample=MathScene,
    hints=Path(__file__).with_name("hints.toml"),
    requests=(
        single_step.new_total,
        single_step.remainder,
        single_step.order_cost,
        single_step.rate,
        single_step.share,
        single_step.overall_growth,
        single_step.side_of_square,
        single_step.periods_needed,
        single_step.absolute_reading,
        single_step.round_reading,
        lists.total_or_average,
        lists.standard_deviation,
        lists.min_or_max,
        lists.value_range,
        lists.share_of_peak,
        lists.short_of_target,
        units.metric_length,
        units.metric_and_imperial,
        units.convert_by_route,
        units.convert_and_round,
        units.priced_by_the_meter,
        units.temperature_difference,
        multi_step.two_item_order,
        multi_step.sale_price,
        multi_step.percent_rise,
        multi_step.percent_error,
        multi_step.compound_interest,
        multi_step.fuel_bill,
        multi_step.diagonal,
        multi_step.time_to_reach,
        multi_step.after_commission,
        multi_step.rebate_or_shipping,
    ),
    follow_ups=(
        follow_ups.round_that,
        follow_ups.split_that,
        follow_ups.exchange_that,
        follow_ups.that_as_share,
        follow_ups.order_more,
        follow_ups.same_list,
        follow_ups.average_with_one_more,
        follow_ups.compare_with_another_row,
    ),
    # Each has tools that can't stand in for the others, so `miss_func` never leaves the list empty.
    tool_sets=(
        ("add", "subtract", "multiply", "divide", "round_number", "absolute_value"),
        ("sum_values", "mean", "standard_deviation", "min_value", "max_value"),
        ("percentage", "power", "square_root", "logarithm", "round_number", "absolute_value"),
        ("si_unit_conversion", "imperial_si_conversion", "round_number", "absolute_value"),
    ),
    remark=remark,
    provides=(mixed.receipts_total, mixed.cost_of_goods, mixed.average_score),
    uses=(mixed.in_another_currency, mixed.as_share, mixed.averaged_with_others),
)
