"""The initial schedule, customers and reservations."""

from envtune_gym.core.table import Record

ECONOMY, BUSINESS = "Economy Class", "Business Class"
BAG_FEE = 50
FREE_BAGS = {
    "regular": {ECONOMY: 1, BUSINESS: 2},
    "silver": {ECONOMY: 2, BUSINESS: 3},
    "gold": {ECONOMY: 3, BUSINESS: 3},
}
# The day is in July 2024. Two numbers serve twice, and a reservation is for the first.
_SCHEDULE = (
    ("CA1234", "Beijing", "Shanghai", 15, "08:00", "10:30", 5, 1200, 3000),
    ("MU5678", "Shanghai", "Beijing", 16, "09:00", "11:30", 3, 1900, 3000),
    ("CZ4321", "Shanghai", "Beijing", 16, "20:00", "22:00", 8, 2500, 4000),
    ("CZ4352", "Shanghai", "Beijing", 17, "20:00", "22:00", 8, 1600, 2500),
    ("MU3561", "Beijing", "Nanjing", 18, "08:00", "10:00", 8, 1500, 4000),
    ("MU1566", "Beijing", "Nanjing", 18, "20:00", "22:00", 8, 1500, 4000),
    ("CZ1765", "Nanjing", "Shenzhen", 17, "20:30", "22:00", 8, 1500, 2500),
    ("CZ1765", "Nanjing", "Shenzhen", 18, "12:30", "15:00", 8, 1500, 2500),
    ("MH1765", "Xiamen", "Chengdu", 17, "12:30", "15:00", 8, 1500, 2500),
    ("MH2616", "Chengdu", "Xiamen", 18, "18:30", "21:00", 8, 1500, 2500),
    ("MH2616", "Chengdu", "Fuzhou", 16, "18:30", "21:00", 8, 1500, 2500),
)
_USERS = (
    ("Eve", "password123", 2000.0, 50000.0, "regular"),
    ("Frank", "password456", 8000.0, 8000.0, "silver"),
    ("Grace", "password789", 1000.0, 5000.0, "gold"),
)
_RESERVATIONS = (
    ("res_1", "user1", "CA1234", "bank", ECONOMY, 1, "Beijing", "Shanghai"),
    ("res_2", "user1", "MU5678", "bank", BUSINESS, 1, "Shanghai", "Beijing"),
    ("res_3", "user2", "MH1765", "bank", BUSINESS, 1, "Xiamen", "Chengdu"),
    ("res_4", "user2", "MU2616", "bank", BUSINESS, 1, "Chengdu", "Xiamen"),
)


def flights() -> list[Record]:
    return [
        {"flight_no": number, "origin": origin, "destination": destination}
        | {"depart_time": f"2024-07-{day} {leaves}:00", "arrival_time": f"2024-07-{day} {lands}:00"}
        | {"status": "available", "seats_available": seats, "economy_price": low, "business_price": high}
        for number, origin, destination, day, leaves, lands, seats, low, high in _SCHEDULE
    ]


def users() -> dict[str, Record]:
    keys = ("user_name", "password", "cash_balance", "bank_balance", "membership_level")
    return {f"user{number}": dict(zip(keys, row, strict=True)) for number, row in enumerate(_USERS, 1)}


def reservations() -> list[Record]:
    keys = ("reservation_id", "user_id", "flight_no", "payment_method", "cabin", "baggage")
    return [dict(zip((*keys, "origin", "destination"), row, strict=True)) for row in _RESERVATIONS]
