"""Seeded changes to a reference solution. Arguments fit their schema, and are often wrong otherwise."""

import json
import re
from collections import defaultdict

from envtune_gym.core.call import Call
from envtune_gym.domains.filesystem import tree
from envtune_gym.domains.vehicle.tools import DOORS

NUMBERS = [0, 1, 2, 3, 5, 10, 20, 65, 100, 1000, -1, 0.5, 1.0, 2.75, 30.0, 450.0]
AIRPORTS = ["SFO", "LAX", "JFK", "RMS", "BOS", "Boston"]
CURRENCIES = ["USD", "USD", "EUR", "RMB", "JPY", "XYZ"]
UNITS = ["km", "m", "m", "cm", "in", "ft", "miles", "kg", "lb", "celsius", "fahrenheit"]
DATES = ["2026-11-15", "2026-11-16", "2024-09-01", "2024-09-03", "1980-02-03", "2020-01-01", "15/11/2026"]
ZIP_CODES = ["83214", "74532", "94016", "62947", "Rivermist"]
CITIES = ["Rivermist", "San Francisco", "Stonebrook", "Atlantis"]
SYMBOLS = ["AAPL", "NVDA", "TSLA", "ZETA", "Apple"]
USER_IDS = ["USR001", "USR002", "USR005", "USR006", "Bob"]
# By parameter, or by tool and parameter where the name has several meanings.
LIKELY = {
    "travel_from travel_to": AIRPORTS,
    "base_currency target_currency": CURRENCIES,
    "unit_in unit_out": UNITS,
    "si_unit_conversion.unit_in si_unit_conversion.unit_out": ["km", "m", "cm", "mm", "um", "nm", "kg"],
    "travel_date start_date end_date date_of_birth": DATES,
    "cityA cityB": ZIP_CODES,
    "city location": CITIES,
    "symbol stock stocks": SYMBOLS,
    "user_id receiver_id": USER_IDS,
    "travel_class": ["economy", "business", "first", "coach"],
    "booking_id": ["3426812", "booking_901"],
    "passport_number": ["US123", "P456"],
    "door": [*DOORS, *DOORS, "trunk"],
    "ignitionMode": ["START", "START", "STOP", "ON"],
    "option": [
        "fuel",
        "battery",
        "doors",
        "climate",
        "headlights",
        "parkingBrake",
        "brakePedal",
        "engine",
        "oil",
    ],
    "unit": ["celsius", "fahrenheit", "kelvin"],
    "wc.mode": ["l", "w", "c", "x"],
    "setHeadlights.mode": ["on", "off", "auto", "dim"],
    "activateParkingBrake.mode": ["engage", "release", "on"],
    "adjustClimateControl.mode": ["auto", "cool", "heat", "warm"],
    "get_symbol_by_name.name": ["Apple", "Zeta Corp", "Acme"],
    "find.name": ["t", ".txt", ""],
    "sector": ["Technology", "Automobile", "Energy"],
    "order_type": ["Buy", "Sell", "buy"],
    "order_id": [12345, 12446, 12447],
    "status": ["Open", "open", "Closed", "Resolved"],
    "user user_name": ["Alice", "Bob", "Sarah", "Zoe"],
    "username_to_follow username_to_unfollow": ["alice", "bob", "carol"],
    "keyword pattern": ["e", "the", "#travel", ""],
    "folder path": ["..", "..", ".", "/", "", "../", "./"],
}
BY_NAME = {name: values for names, values in LIKELY.items() for name in names.split()}
FILE_PARAMETERS = re.compile(r"file_name\d?|dir_name|folder|path|source|destination")


class Mutator:
    def __init__(self, random, task, entry):
        self.random = random
        self.turns = [list(turn.calls) for turn in task.turns]
        self.tools = task.world.tools
        self.known = defaultdict(list)
        for call in (call for calls in self.turns for call in calls):
            for name, value in call.arguments.items():
                self.known[name] += value if isinstance(value, list) else [value]
        self._learn_from(entry["initial_config"])
        trees = [tree.walk(domain.root) for domain in task.world.domains if domain.name == "filesystem"]
        self.files = [path[-1] for walk in trees for path, _ in walk if not path[-1].startswith("image_")]

    def mutate(self):
        """The turns after one to three changes."""
        changes = (self._drop, self._repeat, self._move, self._add, self._add, self._change)
        for _ in range(self.random.choice((1, 1, 1, 2, 3))):
            spots = [(calls, index) for calls in self.turns for index in range(len(calls))]
            if spots:
                self.random.choice(changes)(*self.random.choice(spots))
        return self.turns

    def wander(self, count):
        """The turns, with that many random calls among theirs."""
        for _ in range(count):
            self._add(None, None)
        return self.turns

    def _drop(self, calls, index):
        del calls[index]

    def _repeat(self, calls, index):
        self._insert(calls if self.random.random() < 0.5 else self.random.choice(self.turns), calls[index])

    def _move(self, calls, index):
        self._insert(calls if self.random.random() < 0.7 else self.random.choice(self.turns), calls.pop(index))

    def _add(self, calls, index):
        tool = self.random.choice(list(self.tools.values()))
        names = [n for n in tool.parameter_names if n not in tool.defaults or self.random.random() < 0.6]
        self._insert(self.random.choice(self.turns), Call(tool.name, {n: self._value(tool, n) for n in names}))

    def _change(self, calls, index):
        call = calls[index]
        tool = self.tools[call.name]
        if not tool.parameter_names:
            return self._add(calls, index)
        name = self.random.choice(tool.parameter_names)
        old, new = call.arguments.get(name), self._value(tool, name)
        if tool.doc.parameters["properties"][name]["type"] == "number" and self.random.random() < 0.3:
            new = int(old) if isinstance(old, float) else float(old)  # upstream tells 5 from 5.0
        calls[index] = Call(call.name, call.arguments | {name: new})

    def _insert(self, calls, call):
        calls.insert(self.random.randint(0, len(calls)), call)

    def _value(self, tool, name, schema=None):
        schema = schema or tool.doc.parameters["properties"][name]
        kind = schema["type"]
        if kind == "array":
            return [self._value(tool, name, schema["items"]) for _ in range(self.random.randint(0, 3))]
        if kind == "object":
            updates = {"title": "New", "description": None, "status": "Closed", "priority": 4}
            return dict(self.random.sample(list(updates.items()), 2))
        if kind == "boolean":
            return self.random.random() < 0.5
        likely = [*BY_NAME.get(f"{tool.name}.{name}", BY_NAME.get(name, ())), *self.known[name]]
        if FILE_PARAMETERS.fullmatch(name):
            likely += self.files
        other = NUMBERS if kind != "string" else ["new", "other.txt", "a/b", "two\nlines"]
        types = {"string": [str], "integer": [int], "number": [int, float]}[kind]
        pool = likely if self.random.random() < 0.75 else []
        pool = [value for value in pool if type(value) in types]
        return self.random.choice(pool or [value for value in other if type(value) in types])

    def _learn_from(self, states):
        travel, twitter = states.get("TravelAPI", {}), states.get("TwitterAPI", {})
        self.known["card_id"] += [*travel.get("credit_card_list", ()), "1234567812345678"]
        self.known["booking_id"] += travel.get("booking_record", ())
        self.known["access_token"] += [travel.get("access_token")]
        self.known["first_name"] += [travel.get("user_first_name")]
        self.known["last_name"] += [travel.get("user_last_name")]
        self.known["username"] += [twitter.get("username")]
        self.known["password"] += [twitter.get("password")]
        self.known["tweet_id"] += map(int, twitter.get("tweets", ()))
        tickets = json.dumps(states.get("TicketAPI", {}))
        self.known["ticket_id"] += [1, *map(int, re.findall(r'"(?:id|ticket_counter)": (\d+)', tickets))]
