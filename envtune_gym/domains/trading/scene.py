"""The brokerage while a task is generated: how the user refers to companies and lists of stocks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from envtune_gym.authoring import Call, Fact, Gap, Outcome, Request, Scene, TaskSetup, prerequisite
from envtune_gym.domains.trading.initial_state import sample_state
from envtune_gym.domains.trading.records import LIVE, Stock
from envtune_gym.domains.trading.requests import gaps
from envtune_gym.domains.trading.tools import Trading
from envtune_gym.generation.wording import listing

NEED_LOGIN = (
    "get_watchlist",
    "remove_stock_from_watchlist",
    "place_order",
    "get_order_history",
    "get_account_info",
    "fund_account",
    "withdraw_funds",
    "get_transaction_history",
)
# These work without a login, which an agent has no way to know, so the user offers their details anyway.
SEEM_TO_NEED_LOGIN = ("add_to_watchlist", "get_order_details", "cancel_order")
_ABOUT_ORDERS = {"place_order", "get_order_details", "cancel_order"}
# These tools involve no stock. After any other, "that stock" might mean one that came up.
_ABOUT_NO_STOCK = {
    "trading_login",
    "trading_get_login_status",
    "trading_logout",
    "get_current_time",
    "get_order_history",
    "get_account_info",
    "fund_account",
    "withdraw_funds",
    "get_transaction_history",
}
# How often a complete request is worded as the vague one plus the reply: "Buy some shares. Make it 10."
# Otherwise vague words alone would tell the agent to ask.
_AFTERTHOUGHT_SHARE = 0.5
# An answer is never required to list more items than this.
LONGEST_LIST = 8


def money(dollars: float) -> str:
    """Such as `$1,200` or `$1,200.50`."""
    return f"${dollars:,.0f}" if dollars == int(dollars) else f"${dollars:,.2f}"


class Subject(NamedTuple):
    """What "that stock" and "that order" mean in the next request."""

    symbol: str
    order_id: int | None = None


class Company(NamedTuple):
    """A company, as a request mentions it.

    Attributes:
        phrase: How the user refers to it: by name, by symbol or as "that stock".
        look_up: The call that finds its symbol. Empty if the agent has the symbol already.
    """

    name: str
    symbol: str
    stock: Stock
    phrase: str
    look_up: list[Call]

    @property
    def quote_look_up(self) -> list[Call]:
        """The calls that find its symbol, if need be, and then its prices."""
        return [*self.look_up, prerequisite("get_stock_info", symbol=self.symbol)]

    @property
    def label(self) -> str:
        """How an answer refers to it. No tool returns a name, so the answer has one only if the request did."""
        return f"{self.name} ({self.symbol})" if self.name in self.phrase else self.symbol


class StockList(NamedTuple):
    """Several stocks, how the user refers to them, and the call that lists them."""

    symbols: list[str]
    phrase: str
    look_up: list[Call]


class TradingScene(Scene[Trading]):
    """A brokerage, and what the conversation has covered so far. A request's subject is a `Subject`.

    Attributes:
        called: The tools that earlier reference calls used.
        discussed: The symbols, company names and order ids in those calls.
        quoted: The symbols whose quotes they fetched.
        placed: The ids of the orders that those calls placed.
        gave_password: The user has given their username and password, and has not logged out since.
    """

    def __init__(self, setup: TaskSetup) -> None:
        super().__init__(setup)
        self.called: set[str] = set()
        self.discussed: set[object] = set()
        self.quoted: set[str] = set()
        self.placed: list[int] = []
        self.gave_password = False
        self.sectors = self.state.sectors or {}
        self._names = {symbol: name for name, symbol in (self.state.companies or {}).items()}
        self._was_logged_in = self.state.authenticated

    def sample(self) -> Trading:
        return sample_state(self.draw, self.user, self.draw.chance(0.55 if self.level else 0.85), self.padded)

    def prepare(self, request: Request) -> Request:
        gap = request.gap
        if gap and request.calls[-1].name in self.state.tools and self.draw.chance(_AFTERTHOUGHT_SHARE):
            request = replace(request, text=f"{gap.vague} {gap.supply}")
        if self.state.authenticated or not request.needs(*NEED_LOGIN, *SEEM_TO_NEED_LOGIN):
            return request
        username, password = self.user.username, self.user.password
        aside = self.draw.say(
            f'My brokerage username is {username} and the password is "{password}".',
            f'At the brokerage I\'m {username}, password "{password}".',
            f'In case you need them, my brokerage details are username {username}, password "{password}".',
            f'The broker knows me as {username}, and "{password}" is my password there.',
        )
        if request.needs(*NEED_LOGIN):
            request = request.after(prerequisite("trading_login", username=username, password=password))
        return request if self.gave_password else request.after(aside=aside)

    def note(self, outcomes: Sequence[Outcome]) -> None:
        for outcome in outcomes:
            name, arguments = outcome.call.name, outcome.call.arguments
            self.called.add(name)
            self.discussed.update(
                arguments[key] for key in ("symbol", "stock", "name", "order_id") if key in arguments
            )
            if "order_id" in arguments:  # the user may have named its company and symbol together
                self.discussed.add(self.state.orders[arguments["order_id"]]["symbol"])
            if name == "get_stock_info":
                self.quoted.add(arguments["symbol"])
            elif name == "place_order":
                self.placed.append(self.state.next_order_id - 1)
            if not self._was_logged_in and name in ("trading_login", *SEEM_TO_NEED_LOGIN):
                self.gave_password = True
            elif name == "trading_logout":  # an agent is right not to log back in unasked
                self.gave_password = False
        self._was_logged_in = self.state.authenticated

    @property
    def balance(self) -> float:
        return round(self.state.account["balance"], 2)

    def is_watched(self, symbol: str) -> bool:
        return symbol in self.state.watchlist

    def live_orders(self) -> list[int]:
        return [order_id for order_id, order in self.state.orders.items() if order["status"] in LIVE]

    @property
    def an_order_came_up(self) -> bool:
        return not self.called.isdisjoint(_ABOUT_ORDERS)

    def pick_company(self, condition: Callable[[str], object] = lambda symbol: True) -> Company | None:
        """A company whose symbol passes `condition`. It is often one that came up before."""
        if self.subject and condition(self.subject.symbol) and self.draw.chance(0.3):
            return self.that_company()
        symbols = [symbol for symbol in self._names if condition(symbol)]
        familiar = [symbol for symbol in symbols if self._names[symbol] in self.discussed]
        if familiar and self.draw.chance(0.3):
            symbols = familiar
        return self.mention_company(self.draw.choice(symbols)) if symbols else None

    def that_company(self) -> Company:
        """The company of the previous request, as "that stock"."""
        symbol, phrase = self.subject.symbol, self.draw.choice(("that stock", "that company"))
        return Company(self._names[symbol], symbol, self.state.stocks[symbol], phrase, [])

    def company_gap(self, company: Company, wording: str) -> Gap | None:
        """The gap of a request that does not name the `{company}` in its wording. None if that has come up."""
        if self._came_up(company.symbol):
            return None
        which = "that" if self.called <= _ABOUT_NO_STOCK else self.draw.choice(("a", "another"))
        vague = wording.format(company=f"{which} {self.draw.choice(('stock', 'company'))}")
        return gaps.COMPANY.gap(self.draw, vague, company.phrase)

    def range_gap(self, wording: str, low: int, high: int) -> Gap | None:
        """The gap of a request that gives no `{range}` of prices. None once the user has given one."""
        if "filter_stocks_by_price" in self.called:
            return None
        vague = wording.format(range="in my price range")
        return gaps.PRICE_RANGE.gap(self.draw, vague, f"{money(low)} to {money(high)}")

    def mention_company(self, symbol: str) -> Company:
        name, stock = self._names[symbol], self.state.stocks[symbol]
        if name in self.discussed:
            return Company(name, symbol, stock, name, [])
        if self.level == 0 or self.draw.chance(0.3):
            return Company(name, symbol, stock, self.draw.choice((symbol, f"{name} ({symbol})")), [])
        return Company(name, symbol, stock, name, [prerequisite("get_symbol_by_name", name=name)])

    def pick_new_company(self) -> Company | None:
        """A company that has not come up, mentioned by name alone, so that its symbol has to be looked up."""
        company = self.pick_company(lambda symbol: not self._came_up(symbol))
        if company is None:
            return None
        look_up = [prerequisite("get_symbol_by_name", name=company.name)]
        return company._replace(phrase=company.name, look_up=look_up)

    def pick_sector(self) -> StockList:
        sector = self.draw.choice(list(self.sectors))
        look_up = [prerequisite("get_available_stocks", sector=sector)]
        return StockList(list(self.sectors[sector]), f"the stocks in the {sector} sector", look_up)

    def pick_stock_list(self) -> StockList:
        """A few symbols, the watchlist or a sector."""
        if self.level == 0 or self.draw.chance(0.15):
            symbols = self.draw.sample(list(self._names), self.draw.randint(3, 5))
            return StockList(symbols, f"the stocks {listing(symbols)}", [])
        if self.draw.chance(0.35):
            look_up = [prerequisite("get_watchlist")]
            return StockList(list(self.state.watchlist), "the stocks on my watchlist", look_up)
        return self.pick_sector()

    def shortlist(self, symbols: Sequence[str]) -> tuple[str, list[str], str]:
        """Cut a long list down to the symbols with one first letter.

        Returns:
            The sentence in which the user asks for that, the symbols left, and the answer's words for them.
        """
        if len(symbols) <= LONGEST_LIST:
            return "", list(symbols), ""
        letter = self.draw.choice(symbols)[0]
        only = self.draw.say(
            f" Name only the symbols that start with {letter}.",
            f" I only want those whose symbol begins with {letter}.",
            f" Leave out all but the tickers starting with {letter}.",
        )
        return only, [symbol for symbol in symbols if symbol[0] == letter], f" starting with {letter}"

    def symbols_fact(self, symbols: Sequence[str]) -> Fact:
        """The answer has to name these symbols and no others, except ones that came up earlier."""
        rivals = [other for other in self._names if other not in symbols and not self._came_up(other)]
        return Fact(tuple(symbols), rivals=tuple(rivals))

    def _came_up(self, symbol: str) -> bool:
        return symbol in self.discussed or self._names[symbol] in self.discussed

    def pick_price_range(self, symbols: Sequence[str], most: int) -> tuple[int, int, list[str]] | None:
        """Round bounds, and the symbols priced between them: from one to `most`, and never all."""
        price = {symbol: self.state.stocks[symbol]["price"] for symbol in symbols}
        ordered = sorted(price.values())
        if len(ordered) < 2:
            return None
        count = self.draw.randint(1, min(most, len(ordered) - 1))
        first = self.draw.randint(0, len(ordered) - count)
        low, high = int(ordered[first] // 5) * 5, int(ordered[first + count - 1] // 5) * 5 + 5
        kept = [symbol for symbol in symbols if low <= price[symbol] <= high]
        return (low, high, kept) if len(kept) == count else None

    def pick_shares(self, price: float) -> int | None:
        """A round number of shares that costs at most a third of the balance."""
        most = min(200, int(self.balance / 3 / price))
        return self.draw.randrange(10, most + 1, 5) if most >= 10 else None
