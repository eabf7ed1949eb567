import gzip

import pytest

from analytics_agent.errors import AnalyticsError
from analytics_agent.sources.discovery import discover, stamp
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.reading import Retyped, read
from tests.sources.loading import exhaust, load

MANY = b"id,note\n" + b"1,plain\n" * 999

BAD = {
    "empty": (b"", "no header and no rows"),
    "blank": (b"\n,,\n", "no header and no rows"),
    "blank at first": (b"\n" * 300 + MANY, "first 200 rows are empty"),
    "unclosed quote": (b'id,note\n1,ok\n2,"open\n3,lost\n', "line 3: a quote"),
    "quote closed by another": (b'id,note\n1,"open\n2,"x"\n', "line 2: a quote"),
    "late unclosed quote": (MANY + b'2,"open\n' + MANY, "line 1001: a quote"),
    "long row": (b"a,b\n1,2\n3,4\n5,6,7\n", "line 4: this row has 3 cells"),
    "late long row": (MANY + b"1,a,b\n" + MANY, "line 1001: this row has 3 cells"),
    "unquoted decimal commas": (b"item,price\na,1,5\nb,2,5\n", "line 2: this row has 3 cells"),
    "header one short": (b"x,y\na,p,q\nb,r,s\n", "line 2: this row has 3 cells"),
    "two encodings": ("é,n\n".encode() + MANY * 2 + b"\xe9,1\n", "line 2002: this is not valid"),
    "cut character": ("a,b\nã,é\nõ,é".encode()[:-1], "line 3|cp1252"),
    "nul": (MANY + b"1,\0\0\0\n", "line 1001: there is a NUL"),
    "cut gzip": (gzip.compress(MANY)[:-12], "cannot be read"),
    "web page": (b"<!DOCTYPE html>\n<html>", "web page"),
    "renamed workbook": (b"PK\x03\x04....", "rename it"),
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_file_is_refused_with_its_name_line_and_cause(small_blocks, fault):
    content, cause = BAD[fault]
    with pytest.raises(AnalyticsError, match=f"^BAD_FILE: `data.csv`.*({cause})"):
        load(content)


@pytest.mark.parametrize("name", ["data.parquet", "data.xlsx"])
@pytest.mark.parametrize("content", [b"", MANY])
def test_a_file_that_is_not_what_its_name_says_is_refused(name, content):
    with pytest.raises(AnalyticsError, match=f"^BAD_FILE: `{name}`"):
        load(content, name)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"a," * 1600 + b"a\n", "over 1,600 columns"),
        (lambda: b"a," * 2_000_000 + b"a\n", "columns"),
        (lambda: b"a,b\n1,2\n3," + b"x" * (20 << 20) + b"\n", "line 3: the row is longer"),
    ],
)
def test_a_file_past_a_limit_is_refused(make, cause):
    with pytest.raises(AnalyticsError, match=f"^TOO_LARGE.*{cause}"):
        load(make())


def test_a_file_that_expands_without_end_is_refused_before_its_rows_are_read():
    bomb = gzip.compress(b"a,b\n1,2,too long\n") + gzip.compress(b"\n" * (1 << 20)) * 200
    with pytest.raises(AnalyticsError, match=r"^TOO_LARGE.*expands"):
        load(bomb, "data.csv.gz")


def test_long_rows_are_handed_on_and_not_piled_up(tmp_path, small_blocks):
    (tmp_path / "data.csv").write_text("id,note\n" + f"1,{'x' * 500}\n" * 200)
    sizes = [len(batch) for batch in read(discover(tmp_path)[0], ReadOptions()).batches()]
    assert (sum(sizes), max(sizes) < 20) == (200, True)


def test_a_cell_larger_than_a_block_is_read_whole(small_blocks):
    cell = "a line, with a comma\n" * 500
    assert load(f'id,note\n1,"{cell}"\n2,x\n')["note"] == [cell, "x"]


def test_a_file_that_changes_while_it_is_read_is_read_again(tmp_path, small_blocks):
    (tmp_path / "data.csv").write_bytes(MANY)
    (source,) = discover(tmp_path)
    reading = read(source, ReadOptions())
    (tmp_path / "data.csv").write_bytes(MANY.replace(b"1", b"2"))
    loaded = exhaust(reading)
    assert (set(loaded["id"]), loaded.restarts, reading.stamp) == ({2}, 1, stamp(source))


def test_a_file_that_keeps_changing_is_refused(tmp_path):
    (tmp_path / "data.csv").write_bytes(MANY)
    reading = read(discover(tmp_path)[0], ReadOptions())
    with pytest.raises(AnalyticsError, match="keeps changing"):
        for _ in range(10):
            (tmp_path / "data.csv").write_bytes(MANY)
            with pytest.raises(Retyped):
                list(reading.batches())
