# ruff: noqa: E501
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics_agent.errors import AnalyticsError
from analytics_agent.sources import discovery
from analytics_agent.sources.discovery import discover, stamp
from analytics_agent.sources.names import column_names
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.reading import peek, read


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("Sales\n\nInvoiceId,Total,\n1,2,\n")
    return root


@pytest.mark.parametrize(
    ("files", "tables"),
    [
        (["Q1 [final].CSV", "a/b.tsv.gz", "2020.csv.zst"], ["_2020", "q1_final", "a_b"]),
        (["broken.xlsx", "~$broken.xlsx", "notes.txt", ".a.csv", ".git/b.csv"], ["broken"]),
        (["env/pyvenv.cfg", "env/a.csv", "node_modules/b.csv"], []),
        (["t/part-00000-ab.snappy.parquet", "t/part-00001-ab.snappy.parquet"], ["t"]),
        (["t/data_0.parquet", "t/data_1.parquet"], ["t"]),
        (["t/y=1/sales.parquet", "t/y=2/sales.parquet"], ["t"]),
        (["t.parquet/a.parquet", "t.parquet/b.parquet"], ["t"]),
        (["t/part.parquet", "t/partsupp.parquet"], ["t_part", "t_partsupp"]),
        (["t/data_1.parquet", "t/data_2.parquet"], ["t_data_1", "t_data_2"]),
        (["t/2019.parquet", "t/2020.parquet"], ["t_2019", "t_2020"]),
        (["y=1/a.parquet", "y=1/b.parquet"], ["y_1_a", "y_1_b"]),
        (["a-00000-of-00001.parquet", "b-00000-of-00001.parquet"], ["a_00000_of_00001", "b_00000_of_00001"]),
    ],
)  # fmt: skip
def test_files_become_tables_by_their_names(tmp_path, files, tables):
    assert [source.table for source in discover(make(tmp_path, *files))] == tables


def test_only_regular_files_inside_the_root_are_found(tmp_path):
    root = make(tmp_path, "in/a.csv", "out/secret.csv") / "in"
    (root / "b.csv").symlink_to("a.csv")
    (root / "leak.csv").symlink_to("../out/secret.csv")
    (root / "leaks").symlink_to("../out")
    (root / "loop.csv").symlink_to("loop.csv")
    os.mkfifo(root / "pipe.csv")
    assert [source.path for source in discover(root)] == ["a.csv", "b.csv"]
    assert discover(root / "absent") == []


@pytest.mark.parametrize("swapped", ["sub/a.csv", "sub"])
def test_a_link_swapped_in_after_discovery_is_not_followed(tmp_path, swapped):
    make(tmp_path, "in/sub/a.csv", "out/sub/a.csv")
    (source,) = discover(tmp_path / "in")
    (tmp_path / "in" / swapped).rename(tmp_path / "gone")
    (tmp_path / "in" / swapped).symlink_to(tmp_path / "out" / swapped)
    with pytest.raises(AnalyticsError, match="out of the workspace"):
        read(source, ReadOptions())


def test_discovery_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "MAX_SOURCES", 2)
    found = discover(make(tmp_path, "a/deep.csv", "b.csv", "c.csv"))
    assert [source.table for source in found] == ["b", "c"]


def test_a_stamp_sees_edits_new_parts_and_removal(tmp_path):
    file, parts = discover(make(tmp_path, "a.csv", "t/y=1/part-0.parquet"))
    assert peek(file, ReadOptions()) == ["invoice_id", "total"]
    before, status = (stamp(file), stamp(parts)), file.files[0].stat()
    read(file, ReadOptions())  # This waits out the tick of the file's last change.
    make(tmp_path, "a.csv", "t/y=2/part-0.parquet")
    os.utime(file.files[0], ns=(status.st_atime_ns, status.st_mtime_ns))
    assert stamp(file) != before[0] and stamp(parts) != before[1]
    file.files[0].unlink()
    assert stamp(file) is None
    make(tmp_path, "t/y=2/another_table.parquet")
    assert stamp(parts) is None


def test_discovery_imports_nothing_heavy():
    code = "import sys, analytics_agent.sources.discovery; sys.exit('pyarrow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_columns_get_snake_case_names():
    headers = {
        "InvoiceId": "invoice_id",
        "HTTPStatus": "http_status",
        "UserIDs": "user_ids",
        "Total (€)": "total_2",
        "total": "total",
        "": "column_6",
        "xmin": "xmin_2",
        "2019": "_2019",
        "Preço Médio": "preço_médio",
        "a__b": "a__b",
    }
    assert column_names(list(headers)) == list(headers.values())


@given(st.lists(st.text() | st.sampled_from(["a", "A", "a_2", "é" * 40, "é" * 41, "column_1"])))
def test_names_are_always_unique_and_short_enough(headers):
    names = column_names(headers)
    assert len(set(names)) == len(headers)
    assert all(0 < len(name.encode()) <= 63 for name in names)
