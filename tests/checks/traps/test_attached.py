import pytest

from benchmarks.stock import stock_postgres
from tests.conftest import changed, in_process

DATABASE = """
CREATE ROLE reader LOGIN PASSWORD 'secret';
CREATE TABLE regions (region_id int PRIMARY KEY);
CREATE TABLE stores (store_id int PRIMARY KEY, region_id int REFERENCES regions, rent int);
CREATE TABLE sales (store_id int REFERENCES stores);
CREATE VIEW leases AS SELECT store_id, rent FROM stores;
INSERT INTO regions VALUES (1);
INSERT INTO stores VALUES (1, 1, 100), (2, 1, 100);
INSERT INTO sales VALUES (1), (1), (2);
GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader;
"""


@pytest.fixture(scope="module")
def url():
    with stock_postgres() as server:
        server.psql(DATABASE)
        yield server.url(user="reader", password="secret")


@pytest.fixture
async def host(url, folder, settings):
    async with in_process(folder, changed(settings, attach=url, embedding_model="none")) as opened:
        yield opened


async def test_without_statistics_lost_rows_are_undecided_and_not_warned_of(host):
    reply = await host(
        "query_data", sql="SELECT count(*) FROM stores JOIN regions USING (region_id)"
    )
    challenge = await host("challenge_analysis")

    assert not reply.get("warnings")
    assert not challenge["findings"]
    assert "DROPPED_ROWS" in challenge["undecided"][0]["checks"]


async def test_the_fan_out_of_a_view_is_measured(host):
    await host("query_data", sql="SELECT sum(rent) FROM leases JOIN sales USING (store_id)")
    (finding,) = (await host("challenge_analysis", focus="FAN_OUT"))["findings"]

    assert "200 overall instead of 300" in finding["message"]
