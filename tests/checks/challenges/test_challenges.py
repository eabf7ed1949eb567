import csv
from random import Random

import pytest

from analytics_agent import runtime

SHUFFLES = 12


def write(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def patients(random):
    """The old are treated more and die more; at any age, treatment helps."""
    rows = []
    for _ in range(2000):
        age = random.randint(20, 89)
        treated = random.random() < age / 100
        died = random.random() < (age / 100) ** 3 * (0.8 if treated else 1.2)
        arm, fate = "treated" if treated else "control", "dead" if died else "alive"
        rows.append({"arm": arm, "fate": fate, "age": age, "ward": random.choice("abc")})
    return rows


def doses(random):
    """The old get more and hurt more; at any age, more hurts less."""
    given = [(age, age / 10 + random.gauss(0, 0.5)) for age in list(range(20, 90)) * 10]
    return [{"age": a, "dose": round(d, 2), "pain": round(a / 5 - d, 2)} for a, d in given]


def sales(random):
    rows = [
        {
            "shop": f"s{n % 40}",
            "year": 2020 if n < 1400 else 2021,
            "amount": round(random.uniform(10, 30), 2),
            "bonus": 90_000 if n == 7 else random.randint(10, 30),
            "rating": "" if n % 4 == 0 else random.randint(1, 5),
            "returned": int(n % 14 == 0 if n < 1400 else n % 6 == 0),
            "gift": int(n % 5 == 0),
        }
        for n in range(2000)
    ]
    lone = {"shop": "kiosk", "year": 2020, "amount": 29.5, "bonus": 20, "rating": 3}
    return [*rows, rows[1] | lone]


@pytest.fixture(scope="module")
async def study(tmp_path_factory, settings):
    folder, random = tmp_path_factory.mktemp("study"), Random(7)
    rows = patients(random)
    write(folder / "patients.csv", rows)
    fates, shuffled = [row["fate"] for row in rows], []
    for round_ in range(SHUFFLES):
        random.shuffle(fates)
        shuffled += [row | {"fate": f, "round": round_} for row, f in zip(rows, fates, strict=True)]
    write(folder / "shuffled.csv", shuffled)
    write(folder / "doses.csv", doses(random))
    write(folder / "sales.csv", sales(random))
    async with runtime.connect(folder, settings) as session:
        yield session


async def challenged(session, sql, code):
    execution = await session.query(sql)
    reply = await runtime.challenge_analysis(session, [execution.id], focus=code)
    assert reply.ran == [code], reply
    return [finding.message for finding in reply.findings]


DIED = "(fate = 'dead')::int"


@pytest.mark.parametrize(
    "sql",
    [
        f"SELECT arm, avg({DIED}) FROM patients GROUP BY 1",
        "SELECT arm, round(100.0 * count(*) FILTER (WHERE fate = 'dead') / count(*), 1)"
        " FROM patients GROUP BY arm",
        f"WITH g AS (SELECT arm, sum({DIED}) AS d, count(*) AS n FROM patients GROUP BY 1)"
        " SELECT arm, d::float / n FROM g",
        f"SELECT avg({DIED}) FILTER (WHERE arm = 'treated') AS treated,"
        f" avg({DIED}) FILTER (WHERE arm = 'control') AS control FROM patients",
        "SELECT arm, fate, count(*) FROM patients GROUP BY 1, 2",
        "SELECT corr(dose, pain) FROM doses",
    ],
)
async def test_a_reversal_is_found_however_the_comparison_is_written(study, sql):
    (message,) = await challenged(study, sql, "SIMPSONS_PARADOX")
    assert "Compare within age" in message


async def test_a_reversal_quotes_the_figures_of_the_result(study):
    sql = f"SELECT arm, round(100 * avg({DIED}), 2) AS pct FROM patients GROUP BY 1 ORDER BY 2"
    (_, low), (_, high) = (await study.query(sql)).result.rows
    (message,) = await challenged(study, sql, "SIMPSONS_PARADOX")
    assert (
        f"lower for arm control than for arm treated ({float(low)} against {float(high)})"
        in message
    )


async def test_shuffled_outcomes_reverse_nowhere(study):
    for round_ in range(SHUFFLES):
        sql = f"SELECT arm, avg({DIED}) FROM shuffled WHERE round = {round_} GROUP BY 1"
        assert await challenged(study, sql, "SIMPSONS_PARADOX") == []


@pytest.mark.parametrize(
    ("code", "sql", "told"),
    [
        ("SIMPSONS_PARADOX", f"SELECT age > 50, avg({DIED}) FROM patients GROUP BY 1", None),
        (
            "DENOMINATOR_SHIFT",
            "SELECT year, avg(returned) FROM sales GROUP BY 1",
            "from 1,401 to 600; the numerator only goes from 100 to 100",
        ),
        ("DENOMINATOR_SHIFT", "SELECT year, avg(gift) FROM sales GROUP BY 1", None),
        ("MISSING_VALUES", "SELECT avg(rating) FROM sales", "missing in 500 of 2,001 rows"),
        ("MISSING_VALUES", "SELECT year, sum(rating) FROM sales GROUP BY 1", "350 of 1,401"),
        ("MISSING_VALUES", "SELECT avg(rating) FROM sales WHERE shop = 's1'", None),
        ("OUTLIERS", "SELECT avg(bonus) FROM sales", "Without 1 of its 2,001 rows (90,000)"),
        ("OUTLIERS", "SELECT shop, sum(bonus) FROM sales GROUP BY 1 ORDER BY 2 DESC LIMIT 1", "s7"),
        ("OUTLIERS", "SELECT shop, sum(bonus) FROM sales GROUP BY 1 ORDER BY 2 LIMIT 3", None),
        ("OUTLIERS", "SELECT avg(amount), sum(returned) FROM sales", None),
        (
            "SMALL_GROUP",
            "SELECT shop, avg(amount) FROM sales GROUP BY 1 ORDER BY 2 DESC LIMIT 3",
            "29.5 for kiosk, rests on 1 row",
        ),
        (
            "SMALL_GROUP",
            "SELECT s.shop, avg(amount) FROM sales s GROUP BY shop HAVING count(*) > 30",
            None,
        ),
        (
            "MANY_COMPARISONS",
            "SELECT shop, avg(rating) FROM sales GROUP BY 1 ORDER BY 2 DESC NULLS LAST LIMIT 1",
            "one of 31 groups",
        ),
        ("MANY_COMPARISONS", "SELECT shop, avg(gift) FROM sales GROUP BY 1 ORDER BY 2 DESC", None),
    ],
)
async def test_a_doubt_is_raised_only_where_the_data_gives_cause(study, code, sql, told):
    messages = await challenged(study, sql, code)
    assert [told in message for message in messages] == [True] if told else not messages
