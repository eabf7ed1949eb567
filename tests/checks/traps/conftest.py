import csv
from datetime import date, timedelta

import pytest

from analytics_agent import runtime
from analytics_agent.cli.demo.shop import generate


def write(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])


def write_workspace(folder):
    """The shop under short names, and six tables with the flaws that it lacks."""
    generate(folder)
    for path in list(folder.iterdir()):
        path.rename(folder / f"{path.stem.removesuffix('_dataset').split('_')[-1]}.csv")
    parts = [(n, f"bolt {n % 17}", f"{n * 7} kg") for n in range(1, 21)]
    write(folder / "parts.csv", "part_id name net", parts)
    offers = [(p, v, p + v, v / 50) for p in range(1, 21) for v in range(1, 5)]
    write(folder / "offers.csv", "part_id vendor_id unit_cost discount", offers)
    days = [date(2020, 1, 1) + timedelta(n) for n in range(366)]
    deliveries = [
        (n, n % 20 + 1, n % 3 + 1, n % 7 + 1, day) for n, day in enumerate(days) if day.month != 6
    ]
    write(folder / "deliveries.csv", "delivery_id part_id vendor_id units delivered_on", deliveries)
    visited = [*days[:180] * 2, days[200], days[225]]
    doors = ["front", "back"] * 20 + [""]
    visits = [(n, f"Z{n % 101}", day, doors[n % 41], n % 4 or "") for n, day in enumerate(visited)]
    write(folder / "visits.csv", "visit_id zip_code visited_on door bags", visits)
    write(folder / "places.csv", "zip_code latitude", [(f"Z{n % 98}", n) for n in range(400)])
    reasons = ("late", "Late", "broken")
    refunds = [(n, n % 9, reasons[n % 3], f"0{n % 9 + 1}/0{n % 7 + 1}/2020") for n in range(60)]
    write(folder / "refunds.csv", "refund_id amount reason paid_on", refunds + refunds[:4])


@pytest.fixture(scope="module")
async def store(tmp_path_factory, settings):
    folder = tmp_path_factory.mktemp("store")
    write_workspace(folder)
    async with runtime.connect(folder, settings) as session:
        await session.query("SELECT count(*) FROM information_schema.tables")
        yield session
