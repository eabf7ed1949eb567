"""Seeded mutations of good input. FUZZ_ROUNDS and FUZZ_SEED give a longer or another run."""

import gzip
import io
import os
import random
import re

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from analytics_agent.errors import AnalyticsError
from tests.gateway.statements import ACCEPTED, REFUSED

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 100))
SEED = int(os.environ.get("FUZZ_SEED", 0))


def mutated(pieces, spares, chance):
    pieces = list(pieces)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(pieces) + 1)
        pieces[at : at + chance.choice([0, 0, 1, 1, 3])] = chance.choices(
            spares, k=chance.randint(0, 2)
        )
    return pieces


async def test_the_first_wall_never_passes_what_the_second_has_to_refuse(session):
    chance = random.Random(SEED)
    seeds = [re.findall(r"\w+|\W", sql) for sql in ACCEPTED + REFUSED]
    spares = [piece for seed in seeds for piece in seed]
    spares += ["--", "/*", "*/", "\n", "\r", "\f", "\v", "$$", "e'", "\\", "{#", "#}", "\xa0"] * 30
    passed = []
    for _ in range(ROUNDS * 20):
        sql = "".join(mutated(chance.choice(seeds), spares, chance))
        try:
            await session.query(sql, timeout_seconds=1)
        except AnalyticsError as error:
            if "Only this workspace's tables" in error.message or error.code == "UNAVAILABLE":
                passed.append((sql, str(error)))
    assert passed == []


def _parquet():
    table = pa.table(
        {"id": [1, 2], "tags": [["a"], []], "at": pa.array([0, 1], pa.timestamp("ns"))}
    )
    pq.write_table(table, out := io.BytesIO(), compression="none")
    return out.getvalue()


def _workbook():
    book = openpyxl.Workbook()
    for row in (["id", "name"], [1, "a"], [2.5, None]):
        book.active.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


TEXT = 'Sales\n\nid;day;amount;note\n1;31/01/2021;"1.200,50 €";ok\n2;01/02/2021;(3,00);"a ""b"""\n'
SAMPLES = {
    "sample.csv": TEXT.encode(),
    "wide.csv": TEXT.encode("utf-16"),
    "packed.csv.gz": gzip.compress(TEXT.encode(), mtime=0),
    "columns.parquet": _parquet(),
    "book.xlsx": _workbook(),
}


@pytest.mark.parametrize("name", SAMPLES)
async def test_a_damaged_file_loads_or_is_named_as_bad(session, folder, name):
    chance, loaded = random.Random(SEED), 0
    pieces = [bytes([byte]) for byte in SAMPLES[name]]
    spares = pieces + [b"\0", b"\xff", b'"', b"\r", b"\n", b"9" * 40, b"1e999", b"\xef\xbb\xbf"] * 9
    for content in [pieces, *(mutated(pieces, spares, chance) for _ in range(ROUNDS // 2))]:
        (folder / name).write_bytes(b"".join(content))
        try:
            await session.query(f"TABLE {name.partition('.')[0]}")
            loaded += 1
        except AnalyticsError as error:
            assert error.code in ("BAD_FILE", "TOO_LARGE"), (error, b"".join(content))
            assert name in error.message
    assert loaded
