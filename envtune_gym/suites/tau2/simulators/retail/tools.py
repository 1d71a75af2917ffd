"""Customer service for an online shop: look-ups, and changes to orders."""

from collections import Counter
from dataclasses import dataclass

from envtune_gym.core.table import Record, Table
from envtune_gym.core.tool import ToolError, tool
from envtune_gym.suites.tau2.simulators.base import CustomerService, find

REASONS = ("no longer needed", "ordered by mistake")
_STATUS = "Not possible for an order with this status"


@dataclass
class Retail(CustomerService):
    name = "retail"

    products: Table
    users: Table
    orders: Table

    @tool(looks_around=True)
    def find_user_id_by_email(self, email: str) -> str:
        """Find a customer's user id from their email address.

        Args:
            email: In any letter case.
        """
        return self._only([key for key, user in self.users.items() if user["email"].lower() == email.lower()])

    @tool(looks_around=True)
    def find_user_id_by_name_zip(self, first_name: str, last_name: str, zip: str) -> str:
        """Find a customer's user id from their name and zip code, where their email address is not to be had.

        Args:
            first_name: Such as 'Ann'.
            last_name: Such as 'Lee'.
            zip: That of their own address, such as '12345'.
        """
        name = [first_name.lower(), last_name.lower()]
        neighbours = (user for user in self.users.values() if user["address"]["zip"] == zip)
        return self._only([u["user_id"] for u in neighbours if [*map(str.lower, u["name"].values())] == name])

    @tool(looks_around=True)
    def get_user_details(self, user_id: str) -> Record:
        """Show a customer's address, payment methods and order ids.

        Args:
            user_id: Such as 'ann_lee_1234'.
        """
        return find(self.users, user_id, "user")

    @tool(looks_around=True)
    def get_order_details(self, order_id: str) -> Record:
        """Show an order's status, items, deliveries and payments.

        Args:
            order_id: With its '#', such as '#W1234567'.
        """
        return find(self.orders, order_id, "order")

    @tool(looks_around=True)
    def get_product_details(self, product_id: str) -> Record:
        """Show a product with all its variants, each of which is an item.

        Args:
            product_id: A product's id, which is not an item's.
        """
        return find(self.products, product_id, "product")

    @tool(looks_around=True)
    def get_item_details(self, item_id: str) -> Record:
        """Show one variant's options, price and availability.

        Args:
            item_id: An item's id, which is not a product's.
        """
        for product in self.products.values():
            if item_id in product["variants"]:
                return dict(product["variants"][item_id])
        raise ToolError("item_not_found", "No such item", id=item_id)

    @tool(looks_around=True)
    def list_all_product_types(self) -> dict[str, str]:
        """List the name and id of every product."""
        return dict(sorted((product["name"], key) for key, product in self.products.items()))

    @tool
    def cancel_pending_order(self, order_id: str, reason: str) -> Record:
        """Cancel a pending order and refund it, once the customer has confirmed.

        A gift card gets its refund at once, and other methods in 5 to 7 business days.

        Args:
            order_id: With its '#'.
            reason: Either 'no longer needed' or 'ordered by mistake'.
        """
        order, user = self._open(order_id, "pending")
        if reason not in REASONS:
            raise ToolError("invalid_reason", "Invalid reason", reason=reason)
        for payment in order["payment_history"].copy():
            # Upstream also pays back a refund, and so a change of payment method, a second time.
            refunded = payment["transaction_type"] == "refund" and not self.quirks
            if not refunded and (self.quirks or not _is_refunded(payment, order)):
                _pay(order, _method(user, payment["payment_method_id"]), -payment["amount"])
        return self._store(order | {"status": "cancelled", "cancel_reason": reason}, user)

    @tool
    def modify_pending_order_address(
        self, order_id: str, address1: str, address2: str, city: str, state: str, country: str, zip: str
    ) -> Record:
        """Change where a pending order is sent, once the customer has confirmed.

        Args:
            order_id: With its '#'.
            address1: The street, such as '12 Oak Road'.
            address2: Such as 'Suite 3', or ''.
            city: Such as 'Denver'.
            state: Such as 'CO'.
            country: Such as 'USA'.
            zip: Such as '12345'.
        """
        order, user = self._open(order_id, "pending", "pending (item modified)")
        return self._store(order | {"address": _address(address1, address2, city, country, state, zip)}, user)

    @tool
    def modify_pending_order_items(
        self, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
    ) -> Record:
        """Swap items of a pending order for other variants, once the customer has confirmed.

        It works once for an order, so give all the items together.

        Args:
            order_id: With its '#'.
            item_ids: The items to swap. One that was ordered twice may be given twice.
            new_item_ids: What each becomes, in the same order: another variant of its product.
            payment_method_id: Pays or receives the difference, such as 'gift_card_1234567'.
        """
        order, user = self._open(order_id, "pending")
        variants, difference = self._swap(order, item_ids, new_item_ids)
        if same := [old for old, new in zip(item_ids, new_item_ids, strict=True) if old == new]:
            raise ToolError("same_item", "An item can't replace itself", id=same[0])
        _pay(order, _method(user, payment_method_id), difference if self.quirks else round(difference, 2))
        untouched = order["items"].copy()
        for old, variant in zip(item_ids, variants, strict=True):
            item = next(item for item in untouched if item["item_id"] == old)
            # Upstream gives every swapped item the price and options of the last.
            shown = variants[-1] if self.quirks else variant
            item.update(item_id=variant["item_id"], price=shown["price"], options=shown["options"])
            untouched = [other for other in untouched if other is not item or self.quirks]
        return self._store(order | {"status": "pending (item modified)"}, user)

    @tool
    def modify_pending_order_payment(self, order_id: str, payment_method_id: str) -> Record:
        """Pay for a pending order in another way and refund the first, once the customer has confirmed.

        Args:
            order_id: With its '#'.
            payment_method_id: One of the customer's, such as 'credit_card_1234567'.
        """
        order, user = self._open(order_id, "pending", "pending (item modified)")
        method, (first, *later) = _method(user, payment_method_id), order["payment_history"]
        if later or first["transaction_type"] != "payment":
            raise ToolError("several_payments", "The order does not have a single payment")
        if first["payment_method_id"] == payment_method_id:
            raise ToolError("same_method", "The order is paid with that method already")
        _pay(order, method, first["amount"])
        _pay(order, _method(user, first["payment_method_id"]), -first["amount"])
        return self._store(order, user)

    @tool
    def modify_user_address(
        self, user_id: str, address1: str, address2: str, city: str, state: str, country: str, zip: str
    ) -> Record:
        """Change a customer's default address, once they have confirmed.

        Args:
            user_id: Such as 'ann_lee_1234'.
            address1: The street, such as '12 Oak Road'.
            address2: Such as 'Suite 3', or ''.
            city: Such as 'Denver'.
            state: Such as 'CO'.
            country: Such as 'USA'.
            zip: Such as '12345'.
        """
        address = _address(address1, address2, city, country, state, zip)
        self.users[user_id] = find(self.users, user_id, "user") | {"address": address}
        return self.users[user_id]

    @tool
    def exchange_delivered_order_items(
        self, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
    ) -> Record:
        """Request other variants for items of a delivered order, once the customer has confirmed.

        An order can have one exchange or one return, so give all the items together.

        Args:
            order_id: With its '#'.
            item_ids: The items to exchange. One that was ordered twice may be given twice.
            new_item_ids: What each becomes, in the same order: a variant of its product.
            payment_method_id: Pays or receives the difference, such as 'gift_card_1234567'.
        """
        order, user = self._open(order_id, "delivered")
        difference = round(self._swap(order, item_ids, new_item_ids)[1], 2)
        _check_balance(_method(user, payment_method_id), difference)
        order |= {"status": "exchange requested", "exchange_price_difference": difference}
        order |= {"exchange_items": sorted(item_ids), "exchange_new_items": sorted(new_item_ids)}
        return self._store(order | {"exchange_payment_method_id": payment_method_id}, user)

    @tool
    def return_delivered_order_items(
        self, order_id: str, item_ids: list[str], payment_method_id: str
    ) -> Record:
        """Request the return of items of a delivered order, once the customer has confirmed.

        An order can have one exchange or one return. The customer is sent an email on how to return them.

        Args:
            order_id: With its '#'.
            item_ids: The items to return. One that was ordered twice may be given twice.
            payment_method_id: Receives the refund: the method that paid, or a gift card.
        """
        order, user = self._open(order_id, "delivered")
        is_gift_card = _method(user, payment_method_id)["source"] == "gift_card"
        if not is_gift_card and payment_method_id != order["payment_history"][0]["payment_method_id"]:
            raise ToolError("not_original_method", "The refund can't go to that method")
        _check_ordered(order, item_ids)
        order |= {"status": "return requested", "return_items": sorted(item_ids)}
        return self._store(order | {"return_payment_method_id": payment_method_id}, user)

    def _only(self, matches: list[str]) -> str:
        if not matches:
            raise ToolError("nobody_matches", "No such user")
        return matches[0]

    def _open(self, order_id: str, *statuses: str) -> tuple[Record, Record]:
        """Drafts of an order and of its customer."""
        order = find(self.orders, order_id, "order")
        if order["status"] not in statuses:
            raise ToolError("wrong_status", _STATUS, status=order["status"], needed=statuses[0])
        return self.orders.draft(order_id), self.users.draft(order["user_id"])

    def _store(self, order: Record, user: Record) -> Record:
        self.orders[order["order_id"]], self.users[user["user_id"]] = order, user
        return order

    def _swap(self, order: Record, old_ids: list[str], new_ids: list[str]) -> tuple[list[Record], float]:
        """The new variants, and how much more they cost."""
        _check_ordered(order, old_ids)
        if len(old_ids) != len(new_ids):
            raise ToolError("counts_differ", "The lists do not match", old=len(old_ids), new=len(new_ids))
        variants, difference = [], 0.0
        for old, new in zip(old_ids, new_ids, strict=True):
            item = next(item for item in order["items"] if item["item_id"] == old)
            variant = self.products[item["product_id"]]["variants"].get(new)
            if variant is None:
                raise ToolError("not_a_variant", "No such item", id=new, product=item["name"])
            if not variant["available"]:
                raise ToolError("out_of_stock", "The item is not available", id=new)
            variants.append(variant)
            difference += variant["price"] - item["price"]
        return variants, difference


def _address(*lines: str) -> dict[str, str]:
    if sum(map(len, lines)) > 1000:
        raise ToolError("address_too_long", "Invalid address")
    return dict(zip(("address1", "address2", "city", "country", "state", "zip"), lines, strict=True))


def _check_ordered(order: Record, item_ids: list[str]) -> None:
    for item_id in Counter(item_ids) - Counter(item["item_id"] for item in order["items"]):
        raise ToolError("not_in_order", "Item not found", id=item_id)


def _method(user: Record, method_id: str) -> Record:
    if method_id not in user["payment_methods"]:
        raise ToolError("method_not_found", "No such payment method", id=method_id)
    method: Record = user["payment_methods"][method_id]
    return method


def _check_balance(method: Record, amount: float) -> None:
    if method["source"] == "gift_card" and method["balance"] < amount:
        raise ToolError("low_balance", "Insufficient balance", amount=round(amount, 2))


def _pay(order: Record, method: Record, amount: float) -> None:
    """A negative amount is a refund."""
    _check_balance(method, amount)
    kind = "payment" if amount > 0 else "refund"
    entry = {"transaction_type": kind, "amount": abs(amount), "payment_method_id": method["id"]}
    order["payment_history"].append(entry)
    if method["source"] == "gift_card":
        method["balance"] = round(method["balance"] - amount, 2)


def _is_refunded(payment: Record, order: Record) -> bool:
    return payment | {"transaction_type": "refund"} in order["payment_history"]
