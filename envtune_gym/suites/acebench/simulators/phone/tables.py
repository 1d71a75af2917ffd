"""The people, accounts and menus that every phone knows."""

CAPACITY = 6
# By name: the password and the balance of their account for food delivery.
ACCOUNTS = {
    "Eve": ("password123", 500.0),
    "Frank": ("password456", 300.0),
    "Grace": ("password789", 150.0),
    "Helen": ("password321", 800.0),
    "Isaac": ("password654", 400.0),
    "Jack": ("password654", 120.0),
}
CONTACTS = {name: f"USR{100 + index}" for index, name in enumerate(ACCOUNTS)}
MENUS = {
    "Domino's": {"Margherita Pizza": 68.0, "Super Supreme Pizza": 88.0},
    "Rice Village Bibimbap": {"Stone Pot Bibimbap": 35.0, "Korean Beef Bibimbap": 45.0},
    "Haidilao": {"Beef Rolls": 68.0, "Seafood Platter": 88.0},
    "Heytea": {"Cheese Milk Tea": 25.0, "Four Seasons Spring Milk Tea": 22.0},
    "Hema Fresh": {"Organic Vegetable Pack": 15.0, "Fresh Gift Pack": 99.0},
    "Jiutian BBQ": {"Korean Grilled Beef": 128.0, "Grilled Pork Belly": 78.0},
}
