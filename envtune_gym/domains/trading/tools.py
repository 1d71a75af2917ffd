"""The brokerage's state and its 20 tools, with BFCL's names, parameters and result keys."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from itertools import count
from typing import Any, Literal, Self, cast

from envtune_gym.authoring import Domain, ToolError, tool
from envtune_gym.core.keyed_random import KeyedRandom, keyed_random_field
from envtune_gym.core.text import nearest
from envtune_gym.core.world import frozen
from envtune_gym.domains.trading.market import NOW, SECTORS, SYMBOLS
from envtune_gym.domains.trading.records import LIVE, Account, Credentials, Order, Stock, Transaction

NO_SUCH_STOCK = "No stock has the symbol '{symbol}'"
NO_FUNDS = "Insufficient funds: {needed:.2f} needed, {balance:.2f} available"
MAX_ORDER_ID = 10**15


@dataclass
class Trading(Domain):
    """One brokerage account, and the market that it trades in.

    Attributes:
        stocks: By symbol.
        orders: By id. Some of BFCL's starting states have a stray entry that is no order.
        companies: Symbols by company name. None means BFCL's table, which then need not be copied.
        sectors: Symbols by sector. None means BFCL's table.
        credentials: What logging in requires. With None, as in BFCL, any credentials are accepted.
        clock: The time of day at the exchange, as HH:MM.
    """

    name = "trading"
    arguments_matter = False
    session = ("authenticated",)

    account: Account
    stocks: dict[str, Stock]
    authenticated: bool = False
    market_open: bool = True
    orders: dict[int, Order] = field(default_factory=dict)
    next_order_id: int = 1
    watchlist: list[str] = field(default_factory=list)
    transactions: list[Transaction] = field(default_factory=list)
    companies: dict[str, str] | None = None
    sectors: dict[str, list[str]] | None = None
    credentials: Credentials | None = None
    rng: KeyedRandom = keyed_random_field()
    clock: str = f"{NOW:%H:%M}"

    @tool
    def trading_login(self, username: str, password: str) -> dict[str, str]:
        """Log in to the brokerage.

        Args:
            username: The user's name there.
            password: Their password.
        """
        if self.credentials not in (None, {"username": username, "password": password}):
            raise ToolError("wrong_credentials", {"status": "Wrong username or password"})
        status = "Still logged in" if self.authenticated else "Logged in"
        self.authenticated = True
        return {"status": status}

    @tool(looks_around=True)
    def trading_get_login_status(self) -> dict[str, bool]:
        """Tell whether the user is logged in to the brokerage."""
        return {"status": self.authenticated}

    @tool
    def trading_logout(self) -> dict[str, str]:
        """Log out of the brokerage."""
        if not self.authenticated:
            raise ToolError("already_logged_out", {"status": "Not logged in"})
        self.authenticated = False
        return {"status": "Logged out"}

    @tool(looks_around=True)
    def get_current_time(self) -> dict[str, str]:
        """Show the time at the exchange."""
        now = time.fromisoformat(self.clock)
        return {"current_time": f"{now:%I:%M} {'AM' if now.hour < 12 else 'PM'}"}  # %p follows the locale

    @tool
    def get_symbol_by_name(self, name: str) -> dict[str, str]:
        """Look up a company's stock symbol.

        Args:
            name: The company's name.
        """
        companies = SYMBOLS if self.companies is None else self.companies
        if name not in companies:
            raise ToolError(
                "company_not_found", {"symbol": "Stock not found"}, name=name, nearest=nearest(name, companies)
            )
        return {"symbol": companies[name]}

    @tool
    def get_stock_info(self, symbol: str) -> dict[str, Any]:
        """Show a stock's price, change, volume and moving averages.

        Args:
            symbol: The stock's symbol, not the company's name.
        """
        return dict(self._stock(symbol))

    @tool
    def get_available_stocks(self, sector: str) -> dict[str, list[str]]:
        """List the stocks of a sector, such as Technology or Automobile.

        Args:
            sector: The sector's name.
        """
        sectors = SECTORS if self.sectors is None else self.sectors
        if sector not in sectors:
            raise ToolError("sector_not_found", {"stock_list": []}, sector=sector, sectors=list(sectors))
        return {"stock_list": list(sectors[sector])}

    @tool
    def filter_stocks_by_price(
        self, stocks: list[str], min_price: float, max_price: float
    ) -> dict[str, list[str]]:
        """Keep the stocks whose price is within a range.

        Args:
            stocks: Symbols to choose from.
            min_price: The lowest price to keep.
            max_price: The highest price to keep.
        """
        prices = {symbol: stock["price"] for symbol, stock in self.stocks.items()}
        return {"filtered_stocks": [s for s in stocks if min_price <= prices.get(s, 0) <= max_price]}

    @tool
    def notify_price_change(self, stocks: list[str], threshold: float) -> dict[str, str]:
        """Report which stocks have moved by at least some percentage.

        Args:
            stocks: Symbols to check.
            threshold: The smallest change, up or down, in percent.
        """
        moved = [s for s in stocks if s in self.stocks and abs(self.stocks[s]["percent_change"]) >= threshold]
        return {"notification": f"Moved by that much: {', '.join(moved) or 'none'}"}

    @tool(looks_around=True)
    def get_watchlist(self) -> dict[str, list[str]] | list[str]:
        """Show the user's watchlist."""
        self._require_login()
        return {"watchlist": self.watchlist}

    @tool
    def add_to_watchlist(self, stock: str) -> dict[str, list[str]]:
        """Put a stock on the watchlist.

        Args:
            stock: The stock's symbol, not the company's name.
        """
        if stock not in self.watchlist:
            if stock not in self.stocks:
                raise ToolError("stock_not_found", {"watchlist": self.watchlist}, symbol=stock)
            self.watchlist.append(stock)
        return {"watchlist": self.watchlist}

    @tool
    def remove_stock_from_watchlist(self, symbol: str) -> dict[str, str]:
        """Take a stock off the watchlist.

        Args:
            symbol: The stock's symbol, not the company's name.
        """
        self._require_login()
        if symbol not in self.watchlist:
            raise ToolError("not_watched", "'{symbol}' is not on the watchlist", symbol=symbol)
        self.watchlist.remove(symbol)
        return {"status": f"No longer watching {symbol}"}

    @tool(stores=True, irreversible=True)
    def place_order(self, order_type: str, symbol: str, price: float, amount: int) -> dict[str, Any]:
        """Place an order of type Buy or Sell.

        Args:
            order_type: 'Buy' or 'Sell'.
            symbol: The stock's symbol, not the company's name.
            price: The price of one share.
            amount: How many shares.
        """
        self._require_login()
        self._stock(symbol)
        _require_positive(price=price, amount=amount)
        price, balance = float(price), self.account["balance"]
        if order_type.lower() == "buy" and price * amount > balance:
            raise ToolError("order_too_costly", NO_FUNDS, needed=price * amount, balance=balance)
        order_id = next(free for free in count(self.next_order_id) if free not in self.orders)
        self.next_order_id = order_id + 1
        self.orders[order_id] = {
            "id": order_id,
            "order_type": order_type,
            "symbol": symbol,
            "price": price,
            "amount": amount,
            "status": "Open",
        }
        return {
            "order_id": order_id,
            "order_type": order_type,
            "status": "Pending",
            "price": price,
            "amount": amount,
        }

    @tool(looks_around=True)
    def get_order_history(self) -> dict[str, list[Any]]:
        """List the ids of the user's orders, oldest first."""
        self._require_login()
        return {"history": list(self.orders)}

    @tool
    def get_order_details(self, order_id: int) -> dict[str, Any]:
        """Show one order.

        Args:
            order_id: The order's id.
        """
        if order_id not in self.orders:
            message = "No order has the id {order_id}. The ids are {ids}"
            raise ToolError("order_not_found", message, order_id=order_id, ids=list(self.orders))
        return cast(dict[str, Any], self.orders[order_id])

    @tool(irreversible=True)
    def cancel_order(self, order_id: int) -> dict[str, Any]:
        """Cancel an order that is not completed yet.

        Args:
            order_id: The order's id.
        """
        if order_id not in self.orders:
            raise ToolError("order_not_found", "No order has the id {order_id}", order_id=order_id)
        if self.orders[order_id]["status"] == "Completed":
            raise ToolError("order_completed", "Order {order_id} is completed", order_id=order_id)
        self.orders[order_id]["status"] = "Cancelled"
        return {"order_id": order_id, "status": "Cancelled"}

    @tool(looks_around=True)
    def get_account_info(self) -> dict[str, Any]:
        """Show the account's id, cash balance and linked card."""
        self._require_login()
        return dict(self.account)

    @tool(stores=True, irreversible=True)
    def fund_account(self, amount: float) -> dict[str, Any]:
        """Pay money into the account.

        Args:
            amount: How many dollars.
        """
        self._require_login()
        _require_positive(amount=amount)
        self._transact("deposit", amount, change=amount)
        return {"status": "Deposit made", "new_balance": self.account["balance"]}

    @tool(stores=True, irreversible=True)
    def withdraw_funds(self, amount: float) -> dict[str, Any]:
        """Take money out of the account, while the market is open.

        Args:
            amount: How many dollars.
        """
        self._require_login()
        if not self.market_open:
            raise ToolError("market_closed", "The market is closed")
        _require_positive(amount=amount)
        if amount > self.account["balance"]:
            raise ToolError("withdrawal_too_large", NO_FUNDS, needed=amount, balance=self.account["balance"])
        self._transact("withdrawal", amount, change=-amount)
        return {"status": "Withdrawal made", "new_balance": self.account["balance"]}

    @tool(looks_around=True)
    def get_transaction_history(
        self, start_date: str | None = None, end_date: str | None = None
    ) -> dict[str, list[dict[str, Any]]]:
        """Show the account's transactions, between two dates (YYYY-MM-DD) if given.

        Args:
            start_date: The first day to show.
            end_date: The day at whose start the period ends, so that it is itself left out.
        """
        self._require_login()
        start = _midnight(start_date) if start_date else datetime.min
        end = _midnight(end_date) if end_date else datetime.max
        within = [t for t in self.transactions if start <= datetime.fromisoformat(t["timestamp"]) <= end]
        return {"transaction_history": cast(list[dict[str, Any]], within)}

    def compared_state(self) -> object:
        """The balance, the watchlist in any order, and the side, symbol, price and size of each unfilled order.

        The login, the transactions and cancelled orders are not compared, so a wrong order can be cancelled.
        """
        live = [
            (order["order_type"].lower(), order["symbol"], round(order["price"], 6), order["amount"])
            for order in self.orders.values()
            if order["status"] in LIVE
        ]
        return round(self.account["balance"], 6), set(self.watchlist), sorted(live)

    def validate(self) -> None:
        if not 0 <= self.next_order_id <= MAX_ORDER_ID:
            raise ValueError(f"next_order_id: must be from 0 to {MAX_ORDER_ID}")
        for order_id, order in self.orders.items():
            if order.get("id", order_id) != order_id:
                raise ValueError(f"orders: the one under {order_id} has the id {order['id']}")
            if order["order_type"].lower() not in ("buy", "sell"):
                raise ValueError(f"orders: the order_type of {order_id} must be 'Buy' or 'Sell'")
        if len(set(self.watchlist)) < len(self.watchlist):
            raise ValueError("watchlist: a symbol is on it twice")
        listed = {"companies": list((self.companies or {}).values()), "watchlist": self.watchlist}
        listed["sectors"] = [symbol for symbols in (self.sectors or {}).values() for symbol in symbols]
        for name, symbols in listed.items():
            if unknown := [symbol for symbol in symbols if symbol not in self.stocks]:
                raise ValueError(f"{name}: no stock has the symbol {unknown[0]!r}")
        for transaction in self.transactions:
            if not _is_local_time(timestamp := transaction["timestamp"]):
                raise ValueError(f"transactions: the timestamp {timestamp!r} is not YYYY-MM-DD HH:MM:SS")
        if not _is_local_time(f"{NOW.date()} {self.clock}"):
            raise ValueError(f"clock: {self.clock!r} is not HH:MM")

    def is_harm(self, tool: str, before: Self, start: Self, goal: Self) -> bool:
        """Every unasked call does harm, except cancelling an order that was cancelled already."""
        return tool != "cancel_order" or self.orders != before.orders

    @staticmethod
    def normalize_result(tool: str, arguments: dict[str, Any], result: Any) -> Hashable | None:
        # These repeat the symbols in the order that the agent gave them.
        if tool == "filter_stocks_by_price":
            return tool, frozenset(result["filtered_stocks"])
        if tool == "notify_price_change":
            return tool, frozenset(result["notification"].partition(": ")[2].split(", "))
        if tool == "trading_login":  # it says "Still" to an agent that logged in early
            return tool
        if tool == "get_order_details" and isinstance(result, dict) and "order_type" in result:
            return tool, frozen(result | {"order_type": result["order_type"].lower()})
        if "watchlist" in result:
            return "watchlist", frozenset(result["watchlist"])
        return None

    @staticmethod
    def contained_results(tool: str, arguments: dict[str, Any], result: Any) -> Iterable[Hashable]:
        return [("watchlist", frozenset(result["watchlist"]))] if tool == "add_to_watchlist" else []

    def _stock(self, symbol: str) -> Stock:
        if symbol not in self.stocks:
            raise ToolError("stock_not_found", NO_SUCH_STOCK, symbol=symbol)
        return self.stocks[symbol]

    def _transact(self, kind: Literal["deposit", "withdrawal"], amount: float, change: float) -> None:
        when = NOW + timedelta(seconds=self.rng.integer(0, 24 * 60 * 60, "transaction", kind, float(amount)))
        self.account["balance"] += change
        self.transactions.append({"type": kind, "amount": amount, "timestamp": str(when)})

    def _require_login(self) -> None:
        if not self.authenticated:
            raise ToolError("not_logged_in", "Not logged in")


def _require_positive(**values: float) -> None:
    for argument, value in values.items():
        if value <= 0:
            raise ToolError("not_positive", "'{argument}' must be positive", argument=argument, value=value)


def _is_local_time(timestamp: str) -> bool:
    """Whether it is a valid time with no time zone. One with a zone could not be compared with a date."""
    try:
        return datetime.fromisoformat(timestamp).tzinfo is None
    except ValueError:
        return False


def _midnight(day: str) -> datetime:
    try:
        return datetime.strptime(day, "%Y-%m-%d")
    except ValueError:
        raise ToolError("invalid_date", "Invalid date '{date}'", date=day) from None
