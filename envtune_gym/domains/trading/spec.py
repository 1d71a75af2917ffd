"""Registers `EnvTune/Trading-v0`. A new kind of request is a function, listed here."""

from pathlib import Path

from envtune_gym.authoring import register
from envtune_gym.domains.trading import account, buying, lookups, orders, watching
from envtune_gym.domains.trading.scene import TradingScene
from envtune_gym.domains.trading.tools import Trading
from envtune_gym.domains.trading.worlds import remark

register(
    "Trading",
    Trading,
    sample=TradingScene,
    hints=Path(__file__).with_name("hints.toml"),
    requests=(
        lookups.exchange_time,
        lookups.find_symbol,
        lookups.quote,
        lookups.list_sector,
        lookups.screen_by_price,
        lookups.movers,
        account.am_i_logged_in,
        account.log_in,
        account.log_out,
        account.show_account,
        account.statement,
        account.deposit,
        account.withdraw,
        account.reach_balance,
        account.move_by_balance,
        watching.show_watchlist,
        watching.watch,
        watching.unwatch,
        watching.watch_in_range,
        buying.order_at_market,
        buying.order_at_limit,
        buying.order_off_the_quote,
        buying.spend_sum,
        buying.buy_or_watch,
        buying.follow_trend,
        buying.fund_and_buy,
        orders.list_orders,
        orders.show_order,
        orders.cancel,
        orders.cancel_by_company,
    ),
    follow_ups=(
        watching.watch_that,
        buying.trade_that,
        orders.review_that,
        orders.cancel_that,
        orders.replace_that,
    ),
    tool_sets=(
        (
            "get_symbol_by_name",
            "get_stock_info",
            "get_available_stocks",
            "filter_stocks_by_price",
            "notify_price_change",
        ),
        (
            "get_watchlist",
            "add_to_watchlist",
            "remove_stock_from_watchlist",
            "get_stock_info",
            "get_current_time",
        ),
        ("place_order", "get_order_history", "get_order_details", "cancel_order", "get_stock_info"),
        ("get_account_info", "fund_account", "withdraw_funds", "get_transaction_history"),
        ("trading_login", "trading_get_login_status", "trading_logout", "get_account_info"),
    ),
    remark=remark,
    provides=(lookups.share_price, lookups.symbol_of_company, lookups.cash_balance, lookups.size_of_order),
    uses=(account.transfer_as_much, buying.buy_as_many),
)
