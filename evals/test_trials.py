"""The scoring machinery, with a scripted model. Its scores measure nothing but the machinery."""

from dataclasses import replace

import pytest

from analytics_agent.agent.analyst import Analyst
from evals import dumps, questions, scores
from evals.questions import Question
from evals.trials import Journal, Trial, rows_of, try_question
from tests.agent.scripted import Scripted, answer, call, query

DUMP = """
CREATE SCHEMA IF NOT EXISTS farm;
CREATE TABLE farm.Pets (id serial, kind text, fee numeric(5, 2));
INSERT INTO farm.pets (kind, fee) VALUES ('dog', 1.50), ('dog', 2), ('public.cat', NULL);
"""
DOGS = "SELECT count(*) AS dogs FROM pets WHERE kind = 'dog'"


@pytest.fixture(scope="module")
async def farm(installation, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dump") / "farm"
    await dumps.unpack(DUMP, folder, installation.services.database.owner)
    return replace(installation, folders=(folder,))


def trial(name, group="easy", **fields):
    usual = {"correct": True, "outcome": "answered", "tokens": 10, "seconds": 1}
    return Trial(id=name, group=group, **usual | fields)


async def test_a_dump_becomes_a_workspace(farm):
    statement = dumps.without_schemas("SELECT kind, fee FROM farm.pets ORDER BY id", DUMP)
    rows = await rows_of(await farm.create_session(), statement)
    assert rows == [["dog", "1.50"], ["dog", "2.00"], ["public.cat", None]]


@pytest.mark.parametrize(
    ("references", "turns", "correct", "validated"),
    [
        ([DOGS], [query(DOGS), answer("There are 2 dogs.")], True, True),
        ([DOGS], [query("SELECT count(*) AS n FROM pets"), answer("It is 3.")], False, True),
        ([DOGS], [query(DOGS), *[answer("There are 70 dogs.")] * 3], False, False),
        ([DOGS], [query(DOGS), call("ask_user", question="Which?")], False, False),
        ([], [call("ask_user", question="Which?")], True, False),
    ],
)
async def test_a_run_is_judged_by_the_result_it_cites(farm, references, turns, correct, validated):
    question = Question(id="dogs", group="easy", text="How many dogs?", references=references)
    judged = await try_question(Analyst(farm, Scripted(*turns)), farm, question)
    assert (judged.correct, judged.passed_validation) == (correct, validated)


def test_a_journal_goes_on_after_a_killed_process(tmp_path):
    Journal(file := tmp_path / "answers.jsonl").add(trial("a"))
    file.write_text(file.read_text() + '{"id": "b", "gro')
    Journal(file).add(trial("c"))
    assert list(Journal(file).trials) == ["a", "c"]


def test_scores_are_summed_by_group():
    wrong = trial("b", correct=False, passed_validation=True, tokens=30)
    easy, hard, overall = scores.scores([trial("a"), wrong, trial("c", "hard")])
    assert (easy.accuracy, easy.wrong_yet_validated, easy.mean_tokens) == (0.5, 1, 20)
    assert (hard.correct, overall.questions) == (1, 3)
    assert "50% (9% to 91%)" in scores.table([easy])
    assert scores.wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_defogs_templates_expand_to_every_accepted_query(tmp_path):
    (file := tmp_path / "set.csv").write_text(
        "question,query,db_name,query_category,instructions\n"
        "Who?,\"SELECT {a, b} FROM t GROUP BY {};SELECT ';' FROM t;\",farm,order_by,Be brief.\n"
        "Why?,SELECT 'No idea.' AS answer;,farm,cat_a,Say so.\n",
        encoding="utf-8-sig",
    )
    who, why = questions.defog(file)
    grouped = [f"SELECT {columns} FROM t GROUP BY {columns}" for columns in ("a", "b", "a, b")]
    assert who.references == [*grouped, "SELECT ';' FROM t"]
    assert (who.text, who.ordered, who.database) == ("Who?\nBe brief.", True, "farm")
    assert (why.text, why.references) == ("Why?", [])
