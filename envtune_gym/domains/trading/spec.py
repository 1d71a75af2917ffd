"""Registers `EnvTune/Trading-v0`. A new kind of request is a function, listed here."""

from pathlib import Path

from envtune_gym.authoring import register
from envtune_gym.domains.trading.initial_state import remark
from envtune_gym.domains.trading.requests import (
    account,
    existing_orders,
    login,
    mixed,
    new_orders,
    stocks,
    watchlist,
)
from envtune_gym.domains.trading.scene import TradingScene
from envtune_gym.domains.trading.tools import Trading

register(
    "Trading",
    Trading,
    sample=TradingScene,
    hints=Path(__file__).with_name("hints.toml"),
    requests=(
        stocks.exchange_time,
        stocks.find_symbol,
        stocks.quote,
        stocks.list_sector,
        stocks.filter_by_price,
        stocks.filter_by_change,
        login.am_i_logged_in,
        login.log_in,
        login.log_out,
        account.show_account,
        account.statement,
        account.deposit,
        account.withdraw,
        account.reach_balance,
        account.transfer_by_balance,
        watchlist.show_watchlist,
        watchlist.watch,
        watchlist.quote_and_watch,
        watchlist.unwatch,
        watchlist.watch_in_range,
        new_orders.order_at_market,
        new_orders.order_at_limit,
        new_orders.order_near_price,
        new_orders.spend_sum,
        new_orders.buy_or_watch,
        new_orders.follow_trend,
        new_orders.fund_and_buy,
        existing_orders.list_orders,
        existing_orders.show_order,
        existing_orders.cancel,
        existing_orders.cancel_by_company,
    ),
    follow_ups=(
        watchlist.watch_that,
        new_orders.trade_that,
        existing_orders.review_that,
        existing_orders.cancel_that,
        existing_orders.replace_that,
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
    provides=(mixed.share_price, mixed.symbol_of_company, mixed.cash_balance, mixed.size_of_order),
    uses=(mixed.transfer_as_much, mixed.buy_as_many),
)
