# ruff: noqa: E501
import gzip
import hashlib
from pathlib import Path

import pyarrow as pa
import pytest

from analytics_agent.errors import AnalyticsError
from analytics_agent.sources.options import ReadOptions
from tests.sources.loading import load

CLEAN = "name,city,units\nAna,São Paulo,10\nBo,Köln,20\nCy,Orléans,30\n"
ROWS = [("Ana", "São Paulo", 10), ("Bo", "Köln", 20), ("Cy", "Orléans", 30)]
HEADER, BODY = CLEAN.split("\n", 1)


def quoted(quote):
    return "".join(
        ",".join(quote + cell + quote for cell in line.split(",")) + "\n"
        for line in CLEAN.splitlines()
    )


# The same table as people save it, and what a notice must then name.
SAVED = {
    "semicolons": (CLEAN.replace(",", ";"), ""),
    "tabs": (CLEAN.replace(",", "\t"), ""),
    "pipes": (CLEAN.replace(",", "|"), ""),
    "sep line": ("sep=;\n" + CLEAN.replace(",", ";"), ""),
    "crlf": (CLEAN.replace("\n", "\r\n"), ""),
    "cr": (CLEAN.replace("\n", "\r"), ""),
    "doubled cr": (CLEAN.replace("\n", "\r\r\n"), "empty rows"),
    "no last line end": (CLEAN.rstrip(), ""),
    "dos end": (CLEAN + "\x1a", ""),
    "bom": (CLEAN.encode("utf-8-sig"), ""),
    "bom and quotes": (quoted('"').encode("utf-8-sig"), ""),
    "utf-16": (CLEAN.encode("utf-16"), ""),
    "utf-16 big-endian": (("\ufeff" + CLEAN).encode("utf-16-be"), ""),
    "utf-16 without bom": (CLEAN.encode("utf-16-le"), ""),
    "cp1252": (CLEAN.encode("cp1252"), "cp1252"),
    "gzip": (gzip.compress(CLEAN.encode()), ""),
    "gzip members": (gzip.compress(CLEAN[:9].encode()) + gzip.compress(CLEAN[9:].encode()), ""),
    "zstd": (pa.compress(CLEAN.encode(), "zstd", asbytes=True), ""),
    "single quotes": (quoted("'"), "Single quotes"),
    "spaces after": (CLEAN.replace(",", ", "), "Spaces"),
    "spaces before quotes": (quoted('"').replace(",", ", "), "Spaces"),
    "spaces around quotes": (quoted('"').replace(",", " , "), "Spaces"),
    "trailing separators": (CLEAN.replace("\n", ",\n"), ""),
    "trailing separators on rows": (f"{HEADER}\n" + BODY.replace("\n", ",\n"), ""),
    "trailing separator on header": (f"{HEADER},\n{BODY}", ""),
    "title": ("Sales, by city\n\n" + CLEAN, "`Sales, by city` (line 1)"),
    "padded title": ("Sales,,\n,,\n" + CLEAN, "`Sales` (line 1)"),
    "centred title": (",Sales,\n" + CLEAN, "`Sales` (line 1)"),
    "title with commas": ("A, b\nC, d\n" + CLEAN.replace(",", ";"), "(line 2)"),
    "export details": ("Account,123\nPeriod,May\n\n" + CLEAN, "`Period, May` (line 2)"),
    "export details, no gap": ("Account,123\nPeriod,May\n" + CLEAN, "(line 2)"),
    "title with a comma": ("Sales, by city\nUnits: boxes\n" + CLEAN, "(line 2)"),
    "labelled details": ("Report:,Sales,May\n" + CLEAN, "(line 1)"),
    "comments": ("# made by a, b, c\n# in May\n" + CLEAN, "(line 2)"),
    "code fence": (f"```csv\n{CLEAN}```\n", "(line 6)"),
    "blank rows": (CLEAN.replace("Bo", "\n  \n,,\nBo"), "lines 3, 4, 5"),
    "repeated header": (CLEAN.replace("Bo", f"{HEADER}\nBo"), "header on line 3"),
    "total": (CLEAN + "Total,,60\n", "`Total, 60` (line 5)"),
    "total in another column": (CLEAN + ",Grand Total:,60\n", "(line 5)"),
    "pandas margins": (CLEAN + "All,,60\n", "`All, 60` (line 5)"),
    "ruled footer": (CLEAN + "__________\n(C)opyright the office\n", "(line 6)"),
    "total in German": (CLEAN + "Summe,,60\n", "(line 5)"),
    "total without label": (CLEAN + ",,60\n", "(line 5)"),
    "total as a formula": (CLEAN + "Total,,=SUM(C2:C4)\n", "(line 5)"),
    "total and average": (CLEAN + "Total,,60\nAverage,,20\n", "(line 6)"),
    "average and total": (CLEAN + "Average,,20\nTotal,,60\n", "(line 5)"),
    "total and source": (CLEAN + "Total,,60\n\nSource: a, b, c, d\n", "(line 7)"),
    "footer": (CLEAN + "\nFigures are provisional\n", "(line 6)"),
    "footer with commas": (CLEAN + "\nFigures are provisional, rounded\n", "(line 6)"),
    "footers": (CLEAN + "\nNotes:\n1. Rounded, as ever.\n2. Provisional.\n", "(line 8)"),
    "row count": (CLEAN + "(3 rows affected)\n", "(line 5)"),
    "ruled header": (f"{HEADER}\n----,----,-----\n{BODY}", "line 2"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_is_the_same_however_it_was_saved(way):
    content, notice = SAVED[way]
    loaded = load(content)
    assert (loaded.names, loaded.rows) == (["name", "city", "units"], ROWS)
    assert notice in loaded.notices
    raw = content.encode() if isinstance(content, str) else content
    assert loaded.fingerprint == hashlib.sha256(raw).hexdigest()


@pytest.mark.parametrize(
    "content",
    [CLEAN, "Name,City\nAna,Rome\nBo,Oslo\n", "fruit,taste\nFig,Sweet\nLime,Sour\n"],
)
def test_a_clean_file_has_no_notice(content):
    assert load(content).notices == ""


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ('"mpg","cyl"\n"Mazda",21,6\n"Fiat",32,4\n', {}),
        ('"mpg" "cyl"\n"Mazda" 21 6\n"Fiat" 32 4\n', {}),
        ("mpg\tcyl\nMazda\t21\t6\nFiat\t32\t4\n", {}),
        ("mpg,cyl\nMazda,21,6\nFiat,32,4\n", {"row_names": True}),
    ],
)
def test_the_row_names_that_r_writes_get_a_column(content, options):
    loaded = load(content, **options)
    assert loaded.names == ["row_name", "mpg", "cyl"]
    assert loaded.rows == [("Mazda", 21, 6), ("Fiat", 32, 4)]
    assert "`row_names`" in loaded.notices


@pytest.mark.parametrize(
    "content",
    [
        "mpg,cyl\nMazda,21,6\nFiat,32,4\n",
        "name\tage\nAna\t21\t6\nBo\t32\t4\n",
        '"make","mpg"\n"Fiat",21,6\n"Fiat",32,4\n',
    ],
)
def test_a_short_header_shifts_no_column_without_evidence(content):
    with pytest.raises(AnalyticsError, match=r"line 2: this row has 3 cells.*`row_names`"):
        load(content)


@pytest.mark.parametrize(
    ("content", "names", "row_count"),
    [
        ("1,a\n2,b\n3,c\n", ["column_1", "column_2"], 3),
        ("2020-01-01,5\n2020-01-02,6\n", ["column_1", "column_2"], 2),
        ("Ana,1985\nBo,1990\nCy,2001\n", ["column_1", "column_2"], 3),
        ("Ana,2000\nBo,15\nCy,320\n", ["ana", "_2000"], 2),
        ("1,5;2,5\n3,5;4,5\n", ["column_1", "column_2"], 2),
        ("red,big\nblue,big\nred,small\n", ["column_1", "column_2"], 3),
        ("land,2019,2020\nPeru,2010,1999\nChad,30,40\n", ["land", "_2019", "_2020"], 2),
        ("land,2020-01-01,2020-02-01\nPeru,1,2\n", ["land", "_2020_01_01", "_2020_02_01"], 1),
        ("0,1,2\n5.5,3,9\n4.5,2,1\n", ["_0", "_1", "_2"], 2),
        (",value\n0,5\n1,6\n", ["column_1", "value"], 2),
        (",value\na,x\nb,y\n", ["column_1", "value"], 2),
        ("a,b\n", ["a", "b"], 0),
        (",0\n0,5\n1,7\n2,9\n", ["column_1", "_0"], 3),
        ("ann@x.com\nbob@y.org\ncy@z.net\n", ["column_1"], 3),
        ("AB-1001,Nut\nAB-1002,Bolt\nCD-2001,Cog\n", ["column_1", "column_2"], 3),
        (",sales,sales\n,sum,mean\nland,,\nPeru,4,2\nChad,6,3\n", ["land", "sales_sum", "sales_mean"], 2),
        ("id,Travel,\n,Car,Bus\n11,Car,\n12,,Bus\n", ["id", "travel_car", "travel_bus"], 2),
        ("id,,c\n,x,y\n2,a,b\n3,c,d\n", ["id", "column_2", "c"], 3),
        ("shop,n\nZara,10\nGap,20\nNext,5\nAll Saints,25\n", ["shop", "n"], 4),
        ("name\nAna\nBo\n", ["name"], 2),
        ("amount\n1,5\n2,25\n", ["amount"], 2),
        ("name\nAna\nSmith, Bo\nCy\n", ["name"], 3),
        ("name\nSmith, Bo\nDoe, Jo\nLee, Al\n", ["name"], 3),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", ["id", "tags"], 2),
        ("id,tags,n\n1,a|b,1\n2,c|d\n3,e|f,2\n", ["id", "tags", "n"], 3),
        ("a,b,c\tn\nx,y,z\t1\nx,y,w\t2\n", ["a_b_c", "n"], 2),
        ("a,,b,\n1,2,,\n", ["a", "column_2", "b"], 1),
        ("a,b,c,d\n1,,,\n2,,,\n3,x,y,z\n4,,,\n", ["a", "b", "c", "d"], 4),
        ("name,n\nAna,\nBo,2\nCy,\n", ["name", "n"], 3),
        ("name,mass\n,kg\nAna,60\nBo,70\n", ["name", "mass_kg"], 2),
        ("name,a,b\nAna,absent,absent\nBo,1,2\nCy,3,4\n", ["name", "a", "b"], 3),
        (",Sales,,Costs,\nland,Q1,Q2,Q1,Q2\nPeru,1,2,3,4\n", ["land", "sales_q1", "sales_q2", "costs_q1", "costs_q2"], 1),
        ("land,Sales,\n,2019,2020\nPeru,1,2\nChad,3,4\n", ["land", "sales_2019", "sales_2020"], 2),
        ("firm,sales\nShell,10\nBP,20\nTotal,25\n", ["firm", "sales"], 3),
        ("rating,n\nGood,10\nPoor,20\nAverage,25\n", ["rating", "n"], 3),
        ("tag,n\n#a,1\n# b,2\n* c,3\n", ["tag", "n"], 3),
        ("#,name\n1,a\n2,b\n", ["column_1", "name"], 2),
        ("# x,y\n1,2\n3,4\n", ["x", "y"], 2),
        ("# Name,City\nAna,Rome\nBo,Oslo\nCy,Bern\n", ["name", "city"], 3),
        ("# Visits\n# Shop, Inc\n#\n# From\n# To\nday,n,m\n1,2,3\n", ["day", "n", "m"], 1),
        ("product,36,38,40\nCoat,5,0,2\nHat,1,7,3\n", ["product", "_36", "_38", "_40"], 2),
        ("Coat,36,38,40\nHat,1,7,3\n", ["column_1", "column_2", "column_3", "column_4"], 2),
        ("land,x,y,All\nPeru,1,2,3\nChad,4,5,9\nAll,5,7,12\n", ["land", "x", "y", "all"], 2),
    ],
)  # fmt: skip
def test_the_header_and_the_rows_are_told_apart(content, names, row_count):
    loaded = load(content)
    assert (loaded.names, len(loaded.rows)) == (names, row_count)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ('"a ""b"", c"\n2,"x\r\ny"', ['a "b", c', "x\r\ny"]),
        ('5" disk\n2,3" disk', ['5" disk', '3" disk']),
        ('"Big" Joe\n2,"a,b"', ['"Big" Joe', "a,b"]),
        ('"say \\"hi\\", ok"\n2,"C:\\\\x"', ['say "hi", ok', "C:\\x"]),
        ('"C:\\dir\\"\n2,"x"', ["C:\\dir\\", "x"]),
        ("'t Hooft\n2,the Jones'", ["'t Hooft", "the Jones'"]),
        ("a\x0cb\n2,c\u2028d", ["a\x0cb", "c\u2028d"]),
    ],
)
def test_quotes_and_odd_characters_lose_no_text(cells, values):
    assert load(f"id,note\n1,{cells}\n")["note"] == values


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        ("a,b,c\n1,2,3\n4,5\n", "end of line 3"),
        ("a,b\n1,2\n\nx,y\np,q\n5,6\n", "Another table may start on line 4"),
        ("a b c\n1 2 3\n", "Read as one column"),
        ('"id,name"\n"1,""Lee, Al"""\n"2,Bo"\n', "Read as one column"),
        ("Ana,Paris\nBo,New York\nCy,Rome\n", "though it could be data"),
        ("Ana,HR\nbo,HR\ncy,Sales\n", "though it could be data"),
        ("age,n\nAll ages,3\nYoung,1\nOld,2\n", "`All ages` (line 2)"),
        ("account,n\nRent,1\nTotal for Costs,1\nFees,4\n", "`Total for Costs` (line 3)"),
        ("id,name,note\n1,Ana,\n2,Smith, Bo,\n3,Cy,\n", "end line 3"),
        ('id,size\n1,"big\n2,ok\n3,5"\n', "look like rows, from line 2"),
        ("land,n\nA,1\nB,2\nNorth Total,3\nC,4\n", "`North Total` (line 4)"),
        ("firm,sales\nShell,10\nBP,20\nTotal,25\n", "`Total` (line 4)"),
        ("Ana,2000\nBo,15\nCy,320\n", "`header_rows`"),
    ],
)
def test_a_doubtful_row_is_kept_and_named(content, notice):
    assert notice in load(content).notices


@pytest.mark.parametrize(
    ("content", "options", "rows"),
    [
        ("a:b\n1:2\n", {"separator": ":"}, [(1, 2)]),
        ('a,b\n1,"x\n2,y\n', {"quote": ""}, [(1, '"x'), (2, "y")]),
        ("a,b\n1, x\n", {"trim": False}, [(1, " x")]),
        ("a,b\n1,Łódź\n".encode("cp1250"), {"encoding": "cp1250"}, [(1, "Łódź")]),
        ('"junk\nx,y\na,b\n1,2\n', {"first_line": 3}, [(1, 2)]),
        ("a,b\nc,d\n", {"header_rows": 0}, [("a", "b"), ("c", "d")]),
        ("1,2\n3,4\n", {"header_rows": 1}, [(3, 4)]),
        ("a,b\nx,1\ny,2\nTotal,3\n", {"last_line": 4}, [("x", 1), ("y", 2), ("Total", 3)]),
        ('a,b\n1,2\n"junk,,,\n', {"last_line": 2}, [(1, 2)]),
        ("a,b\n1,2\n3,4,5\n6,7\n", {"skip_lines": [3]}, [(1, 2), (6, 7)]),
    ],
)
def test_an_option_overrides_what_was_worked_out(content, options, rows):
    assert load(content, **options).rows == rows


@pytest.mark.parametrize(
    "options",
    [{"delimiter": ";"}, {"separator": "ab"}, {"encoding": "rot13"}, {"types": {"z": "text"}}],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(AnalyticsError, match=f"BAD_ARGUMENT.*`{min(options)}`"):
        load(CLEAN, **options)


def test_every_option_is_documented():
    page = (Path(__file__).parents[2] / "docs/reading-files.md").read_text()
    for name, field in ReadOptions.model_fields.items():
        assert f"| `{name}` | {field.description}" in page


@pytest.mark.parametrize(
    "report",
    [
        "region,units\nEast,1\nEast,2\nEast Total,3\nWest,4\nWest Total,4\nNorth,5\nNorth Total,5\nGrand Total,12\n",
        "region,item,units\nEast,a,1\n,b,2\nEast Total,,3\nWest,a,4\n,b,5\nWest Total,,9\n",
        "item;units\na;1,00\nb;2,00\nZwischensumme;3,00\n\nc;4,00\nd;5,00\nZwischensumme;9,00\nSumme;12,00\n",
        "rep,day,units\nAna,2024-01-02,1\nBo,2024-01-02,2\nTotal,,3\nAna,2024-01-03,4\nBo,2024-01-03,5\nTotal,,9\n",
    ],
)
def test_subtotals_that_add_up_are_left_out(report):
    loaded = load(report)
    assert loaded["units"] == [1, 2, 4, 5]
    assert "Left out as subtotals" in loaded.notices
    assert "may be totals" not in loaded.notices


@pytest.mark.parametrize(
    "table",
    [
        "sex,year,n\nMen,2020,1\nWomen,2020,2\nTotal,2020,3\nMen,2021,4\n",
        "test,n\nProtein,1\nTotal Protein,7\nIron,2\nZinc,3\n",
    ],
)
def test_a_total_that_is_a_category_or_no_sum_stays(table):
    assert len(load(table).rows) == 4


def test_a_subtotal_is_known_when_its_group_began_in_an_earlier_block():
    group = "shop {0},a long description of the item,2\n" * 1000 + "shop {0} Total,,2000\n"
    loaded = load("shop,item,units\n" + "".join(group.format(n) for n in range(150)))
    assert loaded["units"] == [2] * 150_000
