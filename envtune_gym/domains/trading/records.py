"""The records that a brokerage's state is made of. Their keys are BFCL's."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

# The statuses of an order that may still be carried out.
LIVE = ("Open", "Pending")

Stock = TypedDict(
    "Stock",
    {
        "price": float,
        "percent_change": float,
        "volume": NotRequired[float],
        "MA(5)": NotRequired[float],
        "MA(20)": NotRequired[float],
    },
)


class Account(TypedDict):
    account_id: NotRequired[int]
    balance: float
    binding_card: NotRequired[int]


class Credentials(TypedDict):
    username: str
    password: str


class Order(TypedDict):
    id: NotRequired[int]
    order_type: str
    symbol: str
    price: float
    amount: int
    status: Literal["Open", "Pending", "Completed", "Cancelled"]


class Transaction(TypedDict):
    type: Literal["deposit", "withdrawal"]
    amount: float
    timestamp: str
