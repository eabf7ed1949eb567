"""A seeded, synthetic web shop in the shape of Olist's nine files, awkward traits included."""

import csv
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import NamedTuple, TypeVar

from analytics_agent.cli.demo.choices import (
    BLACK_FRIDAY,
    CATEGORIES,
    CITIES,
    CLOSING,
    DELAYS,
    FAULTS,
    INSTALLMENTS,
    OPENING,
    PAYMENT_TYPES,
    PRAISE,
    SCORES_LATE,
    SCORES_ON_TIME,
    STATUSES,
    City,
)

T = TypeVar("T")

HEADERS = {
    "olist_customers_dataset": "customer_id customer_unique_id customer_zip_code_prefix"
    " customer_city customer_state",
    "olist_geolocation_dataset": "geolocation_zip_code_prefix geolocation_lat geolocation_lng"
    " geolocation_city geolocation_state",
    "olist_order_items_dataset": "order_id order_item_id product_id seller_id shipping_limit_date"
    " price freight_value",
    "olist_order_payments_dataset": "order_id payment_sequential payment_type"
    " payment_installments payment_value",
    "olist_order_reviews_dataset": "review_id order_id review_score review_comment_title"
    " review_comment_message review_creation_date review_answer_timestamp",
    "olist_orders_dataset": "order_id customer_id order_status order_purchase_timestamp"
    " order_approved_at order_delivered_carrier_date order_delivered_customer_date"
    " order_estimated_delivery_date",
    "olist_products_dataset": "product_id product_category_name product_name_lenght"
    " product_description_lenght product_photos_qty product_weight_g product_length_cm"
    " product_height_cm product_width_cm",
    "olist_sellers_dataset": "seller_id seller_zip_code_prefix seller_city seller_state",
    "product_category_name_translation": "product_category_name product_category_name_english",
}


class Product(NamedTuple):
    id: str
    seller_id: str
    cents: int
    weight_g: int


class Person(NamedTuple):
    id: str
    zip_prefix: str
    city: City


def generate(folder: Path, *, orders: int = 3000, seed: int = 2018) -> None:
    """Write the nine CSV files. The same arguments always give the same bytes."""
    shop = _Shop(Random(seed), orders)
    for _ in range(orders):
        shop.take_order()
    folder.mkdir(parents=True, exist_ok=True)
    for name, header in HEADERS.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([header.split(), *shop.rows[name]])


def _money(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


def _midnight(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0)


class _Shop:
    def __init__(self, random: Random, orders: int) -> None:
        self.random = random
        self.rows: dict[str, list[tuple[object, ...]]] = defaultdict(list)
        self.people: list[Person] = []
        self.zip_prefixes = {city: self.map_city(city) for city in CITIES}
        sellers = [self.add_seller() for _ in range(orders // 30 + 3)]
        self.products = [self.add_product(self.popular(sellers)) for _ in range(orders // 4 + 5)]
        self.rows["product_category_name_translation"] = [c[:2] for c in CATEGORIES if c.english]

    def add(self, table: str, *row: object) -> None:
        self.rows[f"olist_{table}_dataset"].append(row)

    def new_id(self) -> str:
        return f"{self.random.getrandbits(128):032x}"

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, weights: Mapping[T, int]) -> T:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def popular(self, choices: list[T]) -> T:
        return choices[int(len(choices) * self.random.random() ** 2)]

    def about(self, usual: float, spread: float = 0.5) -> float:
        return usual * self.random.lognormvariate(0, spread)

    def days(self, usual: float) -> timedelta:
        return timedelta(seconds=round(self.about(usual) * 86_400))

    def map_city(self, city: City) -> list[str]:
        """Each prefix has several points, some of them twice; the last prefix has none."""
        prefixes = [f"{city.first_zip + 7 * step:05}" for step in range(2 * CITIES[city] + 6)]
        for prefix in prefixes[:-1]:
            for _ in range(self.random.randint(1, 8)):
                lat, lng = (self.random.gauss(centre, 0.04) for centre in (city.lat, city.lng))
                for _ in range(1 + self.chance(0.3)):
                    self.add("geolocation", prefix, lat, lng, city.name, city.state)
        return prefixes

    def new_person(self) -> Person:
        city = self.pick(CITIES)
        return Person(self.new_id(), self.random.choice(self.zip_prefixes[city]), city)

    def add_seller(self) -> str:
        seller = self.new_person()
        self.add("sellers", seller.id, seller.zip_prefix, seller.city.name, seller.city.state)
        return seller.id

    def add_product(self, seller_id: str) -> Product:
        category, between = self.pick(CATEGORIES), self.random.randint
        cents = round(self.about(category.usual_price, 0.7)) * 100 + self.random.choice((0, 90, 99))
        product = Product(
            self.new_id(), seller_id, cents, round(self.about(category.usual_weight_g))
        )
        listing = (between(20, 64), between(80, 2400), self.popular([1, 2, 3, 4, 5, 6]))
        size = (product.weight_g, between(16, 60), between(2, 40), between(11, 45))
        self.add(
            "products",
            product.id,
            category.name,
            *(listing if category.name else [None] * 3),
            *size,
        )
        return product

    def purchase_time(self) -> datetime:
        """Sales grow, peak on Black Friday, and are cut off a few days into the last month."""
        span = (CLOSING - OPENING).days
        day = OPENING + timedelta(int(span * self.random.random() ** 0.72))
        if self.chance(0.02):
            day = BLACK_FRIDAY
        elif self.chance(0.001):
            day = OPENING
        return day + timedelta(seconds=int(self.random.triangular(0, 86_399, 57_600)))

    def take_order(self) -> None:
        returning = self.people and self.chance(0.05)
        person = self.random.choice(self.people) if returning else self.new_person()
        self.people.append(person)
        order_id, customer_id, city = self.new_id(), self.new_id(), person.city
        self.add("customers", customer_id, person.id, person.zip_prefix, city.name, city.state)

        status, bought = self.pick(STATUSES), self.purchase_time()
        approved = bought + self.days(0.3)
        shipped = approved + self.days(2)
        rush = 1.6 if timedelta(0) <= bought - BLACK_FRIDAY < timedelta(7) else 1
        arrived = shipped + self.days(city.transit_days * rush)
        promised = _midnight(bought) + timedelta(city.transit_days + self.random.randint(8, 16))
        self.add(
            "orders",
            *(order_id, customer_id, status, bought),
            None if status == "canceled" and self.chance(0.3) else approved,
            shipped if status in ("delivered", "shipped") else None,
            arrived if status == "delivered" and not self.chance(0.002) else None,
            promised,
        )
        empty = status == "unavailable" or (status == "canceled" and self.chance(0.3))
        cents = round(self.about(12_000)) if empty else self.add_items(order_id, approved, city)
        self.add_payments(order_id, cents)
        late = status != "delivered" or _midnight(arrived) > promised
        self.add_reviews(order_id, promised if late else arrived, late)

    def add_items(self, order_id: str, approved: datetime, city: City) -> int:
        total, product = 0, self.popular(self.products)
        for number in range(1, self.pick({1: 86, 2: 10, 3: 3, 5: 1}) + 1):
            freight = 600 + 90 * city.transit_days + product.weight_g // 4
            self.add(
                "order_items",
                *(order_id, number, product.id, product.seller_id, approved + timedelta(6)),
                *(_money(product.cents), _money(freight)),
            )
            total += product.cents + freight
            if self.chance(0.4):
                product = self.popular(self.products)
        return total

    def add_payments(self, order_id: str, cents: int) -> None:
        count = self.pick({0: 1, 1: 940, 2: 45, 3: 14})
        vouchers = [cents * self.random.randint(5, 30) // 100 for _ in range(count - 1)]
        for number, amount in enumerate([cents - sum(vouchers), *vouchers][:count], 1):
            kind = self.pick(PAYMENT_TYPES) if number == 1 else "voucher"
            installments = self.pick(INSTALLMENTS) if kind == "credit_card" else 1
            self.add("order_payments", order_id, number, kind, installments, _money(amount))

    def add_reviews(self, order_id: str, due: datetime, late: bool) -> None:
        reviews = self.rows["olist_order_reviews_dataset"]
        if reviews and self.chance(0.008):  # One answer, filed under two orders.
            review_id, _, *answer = reviews[-1]
            self.add("order_reviews", review_id, order_id, *answer)
            return
        for attempt in range(self.pick({0: 10, 1: 975, 2: 15})):
            score = self.pick(SCORES_LATE if late else SCORES_ON_TIME)
            pleased = score > 3
            comment = self.random.choice(PRAISE if pleased else DELAYS if late else FAULTS)
            title = "Recomendo" if pleased else "Não recomendo"
            asked = _midnight(due) + timedelta(1 + 9 * attempt)
            self.add(
                "order_reviews",
                *(self.new_id(), order_id, score, title if self.chance(0.12) else None),
                comment if self.chance(0.35 if pleased else 0.7) else None,
                *(asked, asked + self.days(2)),
            )
