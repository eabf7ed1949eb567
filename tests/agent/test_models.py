"""Through the providers' real clients, against a scripted server on loopback."""

import json

import pytest

from analytics_agent.agent import models
from analytics_agent.agent.events import Result, Status
from analytics_agent.errors import AnalyticsError
from analytics_agent.settings import Settings

TOTAL = "SELECT sum(price) AS total_price FROM items"
TRUE = "The total price is 0.60."


@pytest.fixture
def model(provider, monkeypatch):
    monkeypatch.setattr(models, "RETRY_SECONDS", (0, 0, 0))
    return models.choose(Settings(model="ollama:scripted"))


@pytest.mark.parametrize("name", [None, "nonsense", "nobody:model", "anthropic:any"])
def test_a_missing_model_or_key_is_explained(name, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    with pytest.raises(AnalyticsError, match="ANALYTICS_AGENT_MODEL"):
        models.choose(Settings(model=name))


async def test_a_small_model_gets_short_prompts_and_a_grammar(ask, provider, model):
    provider.will_answer(TOTAL, TRUE)
    done = (await ask(model))[-1]

    assert (done.answer, done.validation, done.input_tokens) == (TRUE, "validated", 400)
    assert all(len(json.dumps(sent)) < 2000 and "tools" not in sent for sent in provider.requests)
    assert provider.requests[1]["response_format"]["type"] == "json_schema"


async def test_a_small_model_is_shown_its_error_and_its_warning(ask, provider, model):
    wrong = [TOTAL.replace("(price", "(prize"), f"{TOTAL} WHERE kind = 'Fruit'"]
    queries = [{"sql": sql} for sql in (*wrong, TOTAL)]
    provider.replies = [{"route": "lookup"}, *queries, TRUE, {"answered": True}]
    done = (await ask(model))[-1]

    told = [sent["messages"][-1]["content"] for sent in provider.requests]
    assert "INVALID_SQL" in told[2] and "'fruit'" in told[3]
    assert (done.answer, done.steps) == (TRUE, 3)


async def test_a_small_models_invented_figure_gives_way_to_the_rows(ask, provider, model):
    provider.will_answer("SELECT name, price FROM items", "An apple costs 98,765.")
    events = await ask(model)

    assert "| apple | 0.10 |" in events[-1].answer and "98,765" not in str(events)
    assert events[-1].validation == "validated"


async def test_a_small_model_that_repeats_a_broken_query_fails(ask, provider, model):
    provider.replies = [{"route": "lookup"}, *[{"sql": "SELECT prize FROM items"}] * 2]
    events = await ask(model)
    assert events[-1].failure == "model" and sum(isinstance(e, Result) for e in events) == 1


async def test_a_rate_limit_and_an_outage_are_waited_out(ask, provider, model):
    provider.replies = [429, 503, 500]
    provider.will_answer(TOTAL, TRUE)
    *events, done = await ask(model)

    assert sum(isinstance(e, Status) and e.stage == "waiting" for e in events) == 3
    assert done.outcome == "answered"


@pytest.mark.parametrize(("status", "attempts"), [(429, 4), (503, 4), (401, 1)])
async def test_a_lasting_fault_is_reported(ask, provider, model, status, attempts):
    provider.replies = [status] * 9
    done = (await ask(model))[-1]

    assert (done.outcome, done.failure, len(provider.requests)) == ("failed", "provider", attempts)
    assert str(status) in done.answer
