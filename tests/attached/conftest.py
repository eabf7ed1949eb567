"""A team's own PostgreSQL, with a streaming replica, as a user would attach it."""

import pytest

from benchmarks.stock import stock_postgres
from tests.conftest import changed, in_process

PASSWORD = "r3ad-only-s3cret"

DATABASE = f"""
CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}';
CREATE ROLE analytics_owner;
CREATE SCHEMA "Sales";
CREATE SCHEMA private;
GRANT USAGE ON SCHEMA "Sales" TO reader;

CREATE TABLE items (id int PRIMARY KEY, name text, kind text, price numeric);
INSERT INTO items
VALUES (1, 'apple', 'fruit', 0.10), (2, 'Bean', 'seed', 0.20), (3, 'plum', 'fruit', 0.30);
COMMENT ON TABLE items IS 'What the greengrocer stocks';
COMMENT ON COLUMN items.price IS 'In euros';

CREATE TYPE stage AS ENUM ('open', 'paid');
CREATE TABLE "Sales"."Order Lines" (
    "LineId" int PRIMARY KEY, article int REFERENCES items,
    stage stage, day date, tags text[], touch int
);
INSERT INTO "Sales"."Order Lines"
SELECT n, n % 3 + 1, CASE WHEN n % 4 = 0 THEN 'open' ELSE 'paid' END::stage,
       date '2024-01-01' + n % 90, '{{a}}'
FROM generate_series(1, 120000) AS n;
CREATE TABLE "Sales".items (code text);
CREATE VIEW fruit AS SELECT * FROM items WHERE kind = 'fruit';
CREATE VIEW endless AS SELECT count(*) AS n FROM (SELECT generate_series(1, 1e12)) AS numbers;
CREATE MATERIALIZED VIEW kinds AS SELECT DISTINCT kind FROM items;
GRANT SELECT ON ALL TABLES IN SCHEMA public, "Sales" TO reader;

CREATE TABLE staff (staff_id int, salary int);
INSERT INTO staff VALUES (1, 987654);
GRANT SELECT (staff_id) ON staff TO reader;
CREATE TABLE payroll (amount int);
CREATE TABLE private.keys (secret text);
GRANT SELECT ON private.keys TO reader;

CREATE FUNCTION touch(anyelement) RETURNS int LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION doubled(int) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT $1 * 2';
CREATE FUNCTION step(int, int) RETURNS int LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION private.round(int, int, int) RETURNS int LANGUAGE sql AS 'SELECT 1';
CREATE OPERATOR <#> (FUNCTION = step, LEFTARG = int, RIGHTARG = int);
CREATE AGGREGATE stepped(int) (SFUNC = step, STYPE = int);
CREATE TYPE trap AS (n int);
CREATE FUNCTION spring(int) RETURNS trap LANGUAGE sql AS 'SELECT 1';
CREATE CAST (int AS trap) WITH FUNCTION spring;
ANALYZE "Sales"."Order Lines";
"""


@pytest.fixture(scope="package")
def primary():
    with stock_postgres() as server:
        server.psql(DATABASE)
        yield server


@pytest.fixture(scope="package")
def replica(primary):
    with stock_postgres(replica_of=primary) as server:
        yield server


@pytest.fixture
def attach(folder, settings):
    def opened(server, user="reader", password=PASSWORD):
        url = server if isinstance(server, str) else server.url(user=user, password=password)
        return in_process(folder, changed(settings, attach=url, embedding_model="none"))

    return opened


@pytest.fixture
async def host(attach, primary):
    async with attach(primary) as opened:
        yield opened
