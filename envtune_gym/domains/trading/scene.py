"""The brokerage while a task is generated: how the user refers to companies and lists of stocks."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from envtune_gym.authoring import Call, Fact, Outcome, Request, Scene, TaskSetup, prerequisite
from envtune_gym.domains.trading.initial_state import sample_state
from envtune_gym.domains.trading.records import LIVE, Stock
from envtune_gym.domains.trading.requests import gaps
from envtune_gym.domains.trading.tools import Trading
from envtune_gym.generation.draw import pool
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.phrasing import with_slip
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import listing

NEED_LOGIN = pool("""
    get_watchlist remove_stock_from_watchlist place_order get_order_history get_account_info fund_account
    withdraw_funds get_transaction_history
""")
# These work without a login, which an agent has no way to know, so the user offers their details anyway.
SEEM_TO_NEED_LOGIN = ("add_to_watchlist", "get_order_details", "cancel_order")
_ABOUT_ORDERS = {"place_order", "get_order_details", "cancel_order"}
# These tools involve no stock. After any other, "that stock" might mean one that came up.
_ABOUT_NO_STOCK = pool("""
    trading_login trading_get_login_status trading_logout get_current_time get_order_history get_account_info
    fund_account withdraw_funds get_transaction_history
""")
# How often a complete request is worded as the vague one plus the reply: "Buy some shares. Make it 10."
# Otherwise vague words alone would tell the agent to ask.
_AFTERTHOUGHT_SHARE = 0.3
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
    """A company, as a request mentions it. In an f-string, it is its `detail`.

    Attributes:
        detail: How the user refers to it: by name, by symbol or as "that stock".
        look_up: The call that finds its symbol. Empty if the agent has the symbol already.
    """

    name: str
    symbol: str
    stock: Stock
    detail: Detail
    look_up: list[Call]

    def __str__(self) -> str:
        return str(self.detail)

    @property
    def quote_look_up(self) -> list[Call]:
        """The calls that find its symbol, if need be, and then its prices."""
        return [*self.look_up, prerequisite("get_stock_info", symbol=self.symbol)]

    @property
    def label(self) -> str:
        """How an answer refers to it. No tool returns a name, so the answer has one only if the request did."""
        return f"{self.name} ({self.symbol})" if self.name in self.detail.phrase else self.symbol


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
        account: What the user calls the account. After a request about it, that is just "my account".
        gave_password: The user has given their username and password, and has not logged out since.
    """

    def __init__(self, setup: TaskSetup) -> None:
        super().__init__(setup)
        self.called: set[str] = set()
        self.discussed: set[object] = set()
        self.quoted: set[str] = set()
        self.placed: list[int] = []
        self.account = "my brokerage account"
        self.gave_password = False
        self.sectors = self.state.sectors or {}
        self._names = {symbol: name for name, symbol in (self.state.companies or {}).items()}
        self._was_logged_in = self.state.authenticated

    def sample(self) -> Trading:
        return sample_state(self.draw, self.user, self.draw.chance(0.55 if self.level else 0.85), self.padded)

    def prepare(self, request: Request) -> Request:
        if request.gap and request.calls[-1].name in self.state.tools and self.draw.chance(_AFTERTHOUGHT_SHARE):
            request = request.with_afterthought()
        if self.state.authenticated or not request.needs(*NEED_LOGIN, *SEEM_TO_NEED_LOGIN):
            return request
        username, password = self.user.username, self.user.password
        aside = self.draw.say(
            f'My brokerage login is {username}, and the password is "{password}".',
            f'I may be signed out at the broker: I\'m {username}, password "{password}".',
            f'If the broker wants a login, use {username} with the password "{password}".',
            f'The broker knows me as {username}, and "{password}" is my password there.',
        )
        if request.needs(*NEED_LOGIN):
            request = request.after(prerequisite("trading_login", username=username, password=password))
        return request if self.gave_password else request.after(aside=aside)

    def note(self, outcomes: Sequence[Outcome]) -> None:
        on_topic = any(not outcome.call.prerequisite for outcome in outcomes)
        self.account = "my account" if on_topic else "my brokerage account"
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

    def ask_about(
        self, company: Company, wording: str, action: Call, answer: Sequence[str], **fields: Any
    ) -> Request:
        """Like `ask`, for one call about a company, which becomes the subject."""
        calls = [*company.look_up, action]
        return self.ask(wording, calls, answer, company.detail, subject=Subject(company.symbol), **fields)

    def pick_company(self, condition: Callable[[str], object] = lambda symbol: True) -> Company:
        """A company whose symbol passes `condition`. It is often one that came up before."""
        if self.subject and condition(self.subject.symbol) and self.draw.chance(0.3):
            return self.that_company()
        symbols = [symbol for symbol in self._names if condition(symbol)]
        familiar = [symbol for symbol in symbols if self._names[symbol] in self.discussed]
        return self.mention_company(self.pick(familiar if familiar and self.draw.chance(0.3) else symbols))

    def pick_new_company(self) -> Company:
        """A company that has not come up, mentioned by name alone, so that its symbol has to be looked up."""
        return self.mention_company(self.pick([s for s in self._names if not self._came_up(s)]), by_name=True)

    def that_company(self) -> Company:
        """The company of the previous request, as "that stock"."""
        symbol, phrase = require(self.subject).symbol, self.draw.choice(("that stock", "that company"))
        detail = gaps.COMPANY.detail(phrase, None)
        return Company(self._names[symbol], symbol, self.state.stocks[symbol], detail, [])

    def mention_company(self, symbol: str, *, by_name: bool = False) -> Company:
        """A company by name or by symbol. If it has not come up, `miss_param` may call it "a stock"."""
        draw, name, vague = self.draw, self._names[symbol], None
        phrase, look_up = name, [prerequisite("get_symbol_by_name", name=name)]
        if name in self.discussed:
            look_up = []
        elif not by_name and (self.level == 0 or draw.chance(0.3)):
            phrase, look_up = draw.choice((symbol, f"{name} ({symbol})")), []
        if not self._came_up(symbol):
            which = "that" if self.called.issubset(_ABOUT_NO_STOCK) else draw.choice(("a", "another"))
            vague = f"{which} {draw.choice(('stock', 'company'))}"
        return Company(name, symbol, self.state.stocks[symbol], gaps.COMPANY.detail(phrase, vague), look_up)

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

    def pick_price_range(self, symbols: Sequence[str], most: int) -> tuple[dict[str, int], Detail, list[str]]:
        """Round bounds, as arguments and in words, and the symbols between them: one to `most`, never all."""
        price = {symbol: self.state.stocks[symbol]["price"] for symbol in symbols}
        ordered = sorted(price.values())
        count = self.pick(range(1, min(most + 1, len(ordered))))
        first = self.draw.randint(0, len(ordered) - count)
        low, high = int(ordered[first] // 5) * 5, int(ordered[first + count - 1] // 5) * 5 + 5
        kept = [symbol for symbol in symbols if low <= price[symbol] <= high]
        require(len(kept) == count)
        vague = None if "filter_stocks_by_price" in self.called else "in my price range"
        between = gaps.PRICE_RANGE.detail(f"between ${low} and ${high}", vague, f"${low} to ${high}")
        return {"min_price": low, "max_price": high}, between, kept

    def pick_shares(self, price: float) -> tuple[int, Detail]:
        """A round number of shares that costs at most a third of the balance, and the user's words for it."""
        count = self.pick(range(10, min(200, int(self.balance / 3 / price)) + 1, 5))
        return count, self.shares(count)

    def shares(self, count: int) -> Detail:
        said = with_slip(self, f"{count} shares", f"{count + 10} shares")
        return gaps.SHARES.detail(said, self.draw.choice(("shares", "some shares")), f"{count} shares")
