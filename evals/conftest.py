"""The benchmark's options, and a scratch installation that holds the data under test."""

import json
import re
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from analytics_agent import runtime
from analytics_agent.cli.demo.shop import generate
from analytics_agent.settings import Settings
from evals import dumps, questions, scores
from evals.trials import Journal

HERE = Path(__file__).parent
JOURNALS = pytest.StashKey[dict[str, Journal]]()


def pytest_addoption(parser):
    add = parser.getgroup("evals").addoption
    add("--model", help="Run the agent for real with this model, such as ollama:qwen3.")
    add("--data", type=Path, help="The data folder; by default, the generated shop.")
    add("--questions", type=Path, help="A CSV file in Defog's format, instead of the Olist set.")
    add("--results", type=Path, default=HERE / "results", help="Where scores go.")


def pytest_generate_tests(metafunc):
    if "question" in metafunc.fixturenames:
        file = metafunc.config.getoption("questions")
        chosen = questions.defog(file) if file else questions.olist()
        metafunc.parametrize("question", chosen, ids=lambda one: f"{one.group}-{one.id}")


def pytest_collection_modifyitems(config, items):
    """With a model, only the tests that need one run; without, only the others."""
    real = bool(config.getoption("model", None))
    others = [item for item in items if (item.path == HERE / "test_model.py") != real]
    config.hook.pytest_deselected(items=others)
    items[:] = [item for item in items if item not in others]


def pytest_terminal_summary(terminalreporter, config):
    for journal in config.stash.get(JOURNALS, {}).values():
        if journal.trials:
            summary = scores.scores(list(journal.trials.values()))
            report = {"model": config.getoption("model"), "scores": [dict(s) for s in summary]}
            journal.file.with_suffix(".json").write_text(json.dumps(report, indent=2) + "\n")
            journal.file.with_suffix(".md").write_text(scores.table(summary) + "\n", "utf-8")
            terminalreporter.write_line(f"\n{journal.file}\n{scores.table(summary)}")


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def journal(pytestconfig):
    """Gives a set's journal. Another model, data folder or question file has its own."""
    option = pytestconfig.getoption
    journals = pytestconfig.stash.setdefault(JOURNALS, {})
    data = option("data") and option("data").resolve()
    inputs = str(data).encode() + (option("questions").read_bytes() if option("questions") else b"")
    stem = (
        f"{option('model')}-{data.name if data else 'generated'}-{sha256(inputs).hexdigest()[:6]}"
    )

    def opened(name):
        if name not in journals:
            folder = option("results") / re.sub(r"[^\w.-]", "_", stem)
            journals[name] = Journal(folder / f"{name}.jsonl")
        return journals[name]

    return opened


@pytest.fixture(scope="session")
async def installation(pytestconfig, tmp_path_factory):
    data = pytestconfig.getoption("data")
    if not data:
        generate(data := tmp_path_factory.mktemp("shop"))
    with TemporaryDirectory(prefix="analytics-evals-", ignore_cleanup_errors=True) as home:
        Path(home).chmod(0o755)  # under root, PostgreSQL runs as another user
        model = pytestconfig.getoption("model")
        settings = Settings(home=home, database_url=None, attach=None, model=model)
        async with runtime.open_runtime([data], settings) as opened:
            yield opened


@pytest.fixture
async def case(installation, question, tmp_path_factory):
    """The runtime on the question's own database, and the question as it reads there."""
    folder = installation.folders[0] / question.database
    if (file := folder / f"{question.database}.sql").exists():
        dump = file.read_text("utf-8")
        folder = tmp_path_factory.getbasetemp() / "dumps" / question.database
        if not folder.exists():
            await dumps.unpack(dump, folder, installation.services.database.owner)
        references = [dumps.without_schemas(one, dump) for one in question.references]
        question = question.model_copy(update={"references": references})
    return replace(installation, folders=(folder,)), question
