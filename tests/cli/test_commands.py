import csv
import io
import json
from importlib.metadata import version

from analytics_agent.cli import COMMANDS
from analytics_agent.cli.terminal import console, table
from benchmarks.stock import free_port


def test_help_lists_every_command(cli):
    shown = cli("--help").stdout
    assert [name for name in COMMANDS if f" {name} " not in shown] == []


def test_the_version_is_shown(cli):
    assert cli("--version").stdout.strip() == version("analytics-agent")


def test_sql_writes_every_row_as_csv_in_which_no_text_is_a_formula(cli, folder):
    sql = "SELECT n, -price AS \"=loss\", '=1+1', '-2+3' FROM items, generate_series(1, 100) n"
    header, *rows = csv.reader(io.StringIO(cli("sql", folder, sql).stdout))

    assert header[:2] == ["n", "'=loss"]
    assert len(rows) == 300
    assert rows[0][1:] == ["-0.10", "'=1+1", "'-2+3"]


def test_sql_reads_standard_input_and_writes_json(cli, folder):
    done = cli("sql", folder, "-", "--format", "json", "--max-rows", 1, input="TABLE items")
    reply = json.loads(done.stdout)
    assert (reply["row_count"], reply["rows"][2]) == (3, [3, "plum", "fruit", "0.30"])


def test_a_table_shows_markup_and_escape_sequences_as_text():
    with console.capture() as captured:
        console.print(table(["[red]a"], [["\x1b[2J[link=x]b"]]))
    assert "[red]a" in captured.get()
    assert "\\x1b[2J[link=x]b" in captured.get()


def test_a_failure_is_one_line_and_a_failing_status(cli, folder):
    refused = cli("sql", folder, "DELETE FROM items")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert refused.stderr.startswith("REFUSED: DELETE")
    misset = cli("sql", folder, "SELECT 1", "--query-timeout-seconds", "soon")
    assert misset.stderr.startswith("BAD_ARGUMENT: Setting `query_timeout_seconds`")


def test_load_goes_on_past_a_bad_file_and_names_it(cli, folder):
    (folder / "bad.csv").write_text('a,b\n1,"open\n2,3\n')
    done = cli("load", folder)
    assert done.returncode == 1
    assert "items.csv" in done.stdout
    assert "BAD_FILE: `bad.csv`, line 2" in done.stderr


def test_a_report_is_not_saved_over_its_own_text(cli, folder, tmp_path):
    (draft := tmp_path / "draft.md").write_text("Mine.")
    assert "BAD_ARGUMENT" in cli("report", folder, "--text", draft, "-o", draft).stderr
    assert draft.read_text() == "Mine."


def test_the_demo_shows_each_promise_being_kept(cli):
    done = cli("demo")
    assert done.returncode == 0, done.stderr
    shown = [
        "synthetic",
        "REFUSED",
        "FAN_OUT",
        "unsupported.",
        " supported.",
        "validated:",
        "refused",
    ]
    assert [word for word in shown if word not in done.stdout] == []


def test_doctor_passes_a_sound_installation_and_names_a_fault(cli):
    sound = cli("doctor")
    assert (sound.returncode, "pgvector" in sound.stdout) == (0, True)
    for flag in ("--database-url", "--attach"):
        broken = cli("doctor", flag, f"postgresql://me@127.0.0.1:{free_port()}/db")
        assert (broken.returncode, "FAULT" in broken.stdout) == (1, True)
