"""The carrier's records and its 13 tools, with τ²-bench's names, parameters and record fields."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, TypeAlias

from envtune_gym.core.domain import Domain
from envtune_gym.core.tool import ToolError, tool

Record: TypeAlias = dict[str, Any]

TODAY = date(2025, 2, 25)
TRANSFER = "transfer_to_human_agents"
NO_CUSTOMER = "Customer not found"


@dataclass
class Carrier(Domain):
    """A carrier's database. Each table holds its records by their ids."""

    name = "telecom"
    arguments_matter = False

    customers: dict[str, Record]
    lines: dict[str, Record]
    plans: dict[str, Record]
    devices: dict[str, Record]
    bills: dict[str, Record]

    @tool
    def get_customer_by_phone(self, phone_number: str) -> Record:
        """Find a customer by their contact number, or by the number of any of their lines.

        Args:
            phone_number: Such as 555-123-4567.
        """
        for customer in self.customers.values():
            if customer["phone_number"] == phone_number:
                return customer
            for line_id in customer["line_ids"]:
                if self.lines[line_id]["phone_number"] == phone_number:
                    return customer
        raise ToolError("number_not_found", NO_CUSTOMER, number=phone_number)

    @tool
    def get_customer_by_id(self, customer_id: str) -> Record:
        """Show a customer's account.

        Args:
            customer_id: Starts with C.
        """
        if customer_id not in self.customers:
            raise ToolError("customer_not_found", NO_CUSTOMER, id=customer_id)
        return self.customers[customer_id]

    @tool
    def get_customer_by_name(self, full_name: str, dob: str) -> list[Record]:
        """Find the customers with a name and a date of birth.

        Args:
            full_name: First and last name.
            dob: As YYYY-MM-DD.
        """
        wanted = full_name.lower(), dob
        return [c for c in self.customers.values() if (c["full_name"].lower(), c["date_of_birth"]) == wanted]

    @tool
    def get_details_by_id(self, id: str) -> Record:
        """Show the record of a line, plan, device, bill or customer.

        Args:
            id: Starts with L, P, D, B or C.
        """
        tables = {"L": self.lines, "P": self.plans, "D": self.devices, "B": self.bills, "C": self.customers}
        if id not in tables.get(id[:1], ()):
            raise ToolError("record_not_found", "No record has the id '{id}'", id=id)
        return tables[id[0]][id]

    @tool
    def get_bills_for_customer(self, customer_id: str, limit: int = 12) -> list[Record]:
        """Show a customer's bills, newest first.

        Args:
            customer_id: Starts with C.
            limit: How many to show at most.
        """
        return sorted(self.bills_of(customer_id), key=lambda bill: bill["issue_date"], reverse=True)[:limit]

    @tool
    def get_data_usage(self, customer_id: str, line_id: str) -> Record:
        """Show a line's data use in this cycle, its plan's limit, and any data added on top.

        Args:
            customer_id: Starts with C.
            line_id: One of that customer's lines. Starts with L.
        """
        line = self._line(customer_id, line_id)
        return {
            "line_id": line_id,
            "data_used_gb": line["data_used_gb"],
            "data_limit_gb": self.plans[line["plan_id"]]["data_limit_gb"],
            "data_refueling_gb": line["data_refueling_gb"],
            "cycle_end_date": str(month(1) - timedelta(1)),
        }

    @tool
    def suspend_line(self, customer_id: str, line_id: str, reason: str) -> Record:
        """Suspend an active line.

        Args:
            customer_id: Starts with C.
            line_id: One of that customer's lines. Starts with L.
            reason: Why.
        """
        line = self._line(customer_id, line_id)
        if line["status"] != "Active":
            raise ToolError("line_not_active", "The line is not active", status=line["status"])
        line.update(status="Suspended", suspension_start_date=str(TODAY))
        return {"message": "Suspended. Holding the line costs $5 a month.", "line": line}

    @tool
    def resume_line(self, customer_id: str, line_id: str) -> Record:
        """Make a suspended line active again.

        Args:
            customer_id: Starts with C.
            line_id: One of that customer's lines. Starts with L.
        """
        line = self._line(customer_id, line_id)
        if line["status"] not in ("Suspended", "Pending Activation"):
            raise ToolError("line_not_suspended", "The line is not suspended", status=line["status"])
        line.update(status="Active", suspension_start_date=None)
        return {"message": "Resumed", "line": line}

    @tool(irreversible=True)
    def send_payment_request(self, customer_id: str, bill_id: str) -> dict[str, str]:
        """Send a bill to the customer's phone for payment, whatever its status.

        Args:
            customer_id: Starts with C.
            bill_id: One of that customer's bills. Starts with B.
        """
        if waiting := self.awaiting_payment(customer_id):
            raise ToolError("request_open", "A bill is awaiting payment already", bill_id=waiting["bill_id"])
        if bill_id not in self.customers[customer_id]["bill_ids"]:
            raise ToolError("bill_not_found", "This customer has no bill '{id}'", id=bill_id)
        self.bills[bill_id]["status"] = "Awaiting Payment"
        return {"message": f"The customer has been asked to pay bill {bill_id}"}

    @tool
    def enable_roaming(self, customer_id: str, line_id: str) -> dict[str, bool]:
        """Allow a line to use data abroad.

        Args:
            customer_id: Starts with C.
            line_id: One of that customer's lines. Starts with L.
        """
        self._line(customer_id, line_id)["roaming_enabled"] = True
        return {"roaming_enabled": True}

    @tool
    def disable_roaming(self, customer_id: str, line_id: str) -> dict[str, bool]:
        """Stop a line from using data abroad.

        Args:
            customer_id: Starts with C.
            line_id: One of that customer's lines. Starts with L.
        """
        self._line(customer_id, line_id)["roaming_enabled"] = False
        return {"roaming_enabled": False}

    @tool(stores=True, irreversible=True)
    def refuel_data(self, customer_id: str, line_id: str, gb_amount: float) -> Record:
        """Add data to a line, and charge for it at its plan's price.

        Args:
            customer_id: Starts with C.
            line_id: One of that customer's lines. Starts with L.
            gb_amount: How many gigabytes.
        """
        line = self._line(customer_id, line_id)
        if gb_amount <= 0:
            raise ToolError("not_positive", "The amount must be positive", amount=gb_amount)
        charge = gb_amount * self.plans[line["plan_id"]]["data_refueling_price_per_gb"]
        line["data_refueling_gb"] += gb_amount
        drafts = (bill for bill in self.bills_of(customer_id) if bill["status"] == "Draft")
        draft = next(drafts, None) or self.open_bill(customer_id, f"B{9_000_000 + len(self.bills)}", 1, "Draft")
        add_charge(draft, f"{gb_amount} GB of extra data", charge)
        return {
            "message": f"Added {gb_amount} GB to {line_id}",
            "new_data_refueling_gb": line["data_refueling_gb"],
            "charge": charge,
        }

    @tool(irreversible=True)
    def transfer_to_human_agents(self, summary: str) -> dict[str, str]:
        """Hand the case to a person, when the tools and the policy can't solve it.

        Args:
            summary: What the problem is, and what was found.
        """
        return {"message": "Transferred"}

    def bills_of(self, customer_id: str) -> list[Record]:
        return [self.bills[bill_id] for bill_id in self.get_customer_by_id(customer_id)["bill_ids"]]

    def awaiting_payment(self, customer_id: str) -> Record | None:
        return next((bill for bill in self.bills_of(customer_id) if bill["status"] == "Awaiting Payment"), None)

    def open_bill(self, customer_id: str, bill_id: str, months_ahead: int, status: str) -> Record:
        start = month(months_ahead)
        self.customers[customer_id]["bill_ids"].append(bill_id)
        self.bills[bill_id] = {
            "bill_id": bill_id,
            "customer_id": customer_id,
            "period_start": str(start),
            "period_end": str(month(months_ahead + 1) - timedelta(1)),
            "issue_date": str(start),
            "total_due": 0.0,
            "due_date": str(start + timedelta(14)),
            "line_items": [],
            "status": status,
        }
        return self.bills[bill_id]

    def _line(self, customer_id: str, line_id: str) -> Record:
        if line_id not in self.get_customer_by_id(customer_id)["line_ids"]:
            raise ToolError("line_not_found", "This customer has no line '{id}'", id=line_id)
        return self.lines[line_id]


def month(ahead: int) -> date:
    """The first day of the month that is so many after this one."""
    year, index = divmod(TODAY.year * 12 + TODAY.month - 1 + ahead, 12)
    return date(year, index + 1, 1)


def add_charge(bill: Record, description: str, amount: float, day: date = TODAY) -> None:
    bill["line_items"].append(
        {"description": description, "amount": amount, "date": str(day), "item_type": "Charge"}
    )
    bill["total_due"] += amount
