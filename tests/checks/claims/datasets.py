"""Three small synthetic data sets, the same on every run, for the labelled claims to be about."""

import csv
from datetime import date, timedelta
from random import Random

CATEGORIES = {
    "garden_tools": (9, 48),
    "books_maps": (14, 19),
    "home_office": (7, 120),
    "toys": (11, 27),
    "kitchen_dining": (10, 62),
    "pet_supplies": (6, 33),
    "audio": (3, 150),
}
STATES = {"CA": 30, "TX": 21, "NY": 17, "WA": 9, "OR": 5}
PAYMENTS = {"credit_card": 66, "paypal": 21, "gift_card": 8, "bank_transfer": 5}
STATIONS = {"Old Harbour": 24, "Central Station": 34, "Río Verde": 16, "Museum": 11, "Pier 9": 7}


def _pick(random, weights):
    return random.choices(list(weights), list(weights.values()))[0]


def _orders(random):
    yield "order_id customer_id ordered_at status state category payment_type price shipping_fee delivery_days promised_days rating"  # noqa: E501
    for number in range(6000):
        day = date(2022, 1, 1) + timedelta(int(730 * random.random() ** 0.75))
        category = _pick(random, {name: weight for name, (weight, _) in CATEGORIES.items()})
        state = _pick(random, STATES)
        days = 2 + list(STATES).index(state) + int(9 * random.random() ** 2)
        stars = (
            {1: 30, 2: 25, 3: 20, 4: 15, 5: 10} if days > 10 else {1: 4, 2: 5, 3: 11, 4: 30, 5: 50}
        )
        yield (
            number,
            f"c{int(random.random() * 21_000)}",
            day,
            _pick(random, {"delivered": 93, "cancelled": 4, "returned": 3}),
            state,
            category,
            _pick(random, PAYMENTS),
            f"{CATEGORIES[category][1] * (0.5 + 9 * random.random() ** 4):.2f}",
            f"{4 + 14 * random.random():.2f}",
            days,
            10,
            _pick(random, stars),
        )


def _patients(random):
    yield "patient_id arm sex age smoker site weight_kg stay_days recovered cost_eur"
    for number in range(1200):
        arm = _pick(random, {"placebo": 10, "low dose": 9, "high dose": 8})
        sex, smoker = _pick(random, {"F": 54, "M": 46}), random.random() < 0.27
        chance = {"placebo": 0.38, "low dose": 0.55, "high dose": 0.74}[arm] - 0.16 * smoker
        stay = 2 + int(random.random() * (22 - 18 * chance))
        yield (
            number,
            arm,
            sex,
            18 + int(67 * random.random()),
            "Yes" if smoker else "No",
            _pick(random, {"Lyon": 5, "Porto": 3, "Malmö": 2, "Graz": 1}),
            f"{52 + 13 * (sex == 'M') + 35 * random.random():.1f}",
            stay,
            str(random.random() < chance).lower(),
            f"{stay * (380 + 240 * random.random()):.2f}",
        )


def _trips(random):
    yield "trip_id started_at station bike_id is_member duration_minutes distance_km"
    for number in range(9000):
        day = date(2024, 1, 1) + timedelta(int(random.triangular(0, 366, 200)))
        hour = _pick(random, {7: 9, 8: 19, 9: 8, 12: 10, 16: 11, 17: 24, 18: 13, 21: 6})
        member = random.random() < (0.45 if day.weekday() > 4 else 0.76)
        minutes = 4 + random.random() * (20 if member else 48)
        yield (
            number,
            f"{day} {hour:02}:{int(60 * random.random()):02}:00",
            _pick(random, STATIONS),
            f"B{100 + int(200 * random.random() ** 1.3)}",
            str(member).lower(),
            f"{minutes:.1f}",
            f"{minutes * (0.15 + 0.12 * random.random()):.2f}",
        )


def write(folder):
    for name, rows in {"orders": _orders, "patients": _patients, "trips": _trips}.items():
        header, *body = rows(Random(name))
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header.split(), *body])
