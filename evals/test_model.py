"""The agent with a real model. A wrong answer is a score, not a failure: it shows as xfail."""

import pytest
from pydantic_ai.exceptions import ModelAPIError

from analytics_agent import runtime
from analytics_agent.agent.analyst import Analyst
from analytics_agent.agent.models import Metered, choose
from analytics_agent.errors import AnalyticsError
from evals import questions
from evals.trials import Interrupted, try_question, try_route

pytestmark = pytest.mark.timeout(0)

ROUTES = questions.routing()


@pytest.fixture(scope="session")
async def model(installation):
    try:
        chosen = choose(installation.services.settings)
    except AnalyticsError as error:
        pytest.exit(error.message, returncode=pytest.ExitCode.USAGE_ERROR)
    async with chosen:
        yield chosen


@pytest.fixture(scope="session")
async def overview(installation, pytestconfig):
    if pytestconfig.getoption("questions"):
        pytest.skip("the routing set is about the Olist tables")
    orientation = await runtime.list_sources(await installation.create_session())
    return orientation.model_dump(exclude_defaults=True)


async def once(journal, name, trial):
    if name not in journal.trials:
        try:
            journal.add(await trial())
        except (Interrupted, ModelAPIError) as error:
            pytest.exit(f"{error}\nThe same command goes on from here.", returncode=2)
    if not journal.trials[name].correct:
        pytest.xfail(journal.trials[name].outcome)


async def test_answer(case, model, journal):
    opened, question = case
    analyst = Analyst(opened, model)
    await once(journal("answers"), question.id, lambda: try_question(analyst, opened, question))


@pytest.mark.parametrize("text", ROUTES, ids=lambda text: f"{list(ROUTES).index(text) + 1}")
async def test_routing(installation, overview, model, journal, text):
    async def ignore(event):
        pass

    metered = Metered(model, installation.services.settings, ignore)
    await once(journal("routing"), text, lambda: try_route(metered, overview, text, ROUTES[text]))
