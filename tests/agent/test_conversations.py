import pytest

from analytics_agent import runtime
from analytics_agent.agent import context
from analytics_agent.agent.conversations import Conversations, RunRecord
from analytics_agent.agent.events import Done
from analytics_agent.errors import AnalyticsError
from tests.agent.scripted import Scripted, answer, call, query

TOTAL = "SELECT sum(price) AS total_price FROM items"


def refusing():
    return Scripted(route="out_of_scope")


async def test_a_conversation_is_remembered_across_a_restart(ask, folder, plain):
    async with runtime.open_runtime([folder], plain) as first:
        model = Scripted(query(TOTAL), answer("The total price is 0.60."))
        events = await ask(model, "What is the total?", "costs", first)
    async with runtime.open_runtime([folder], plain) as second:
        [run] = await (await Conversations.of(second)).runs("costs")
        await ask(same := Scripted(call("ask_user", question="Which?")), "And?", "costs", second)
        await ask(other := refusing(), "And?", "another", second)

    assert run.events == events and run.model_settings["token_budget"] == plain.token_budget
    for remembered in ("What is the total?", TOTAL, "The total price is 0.60."):
        assert remembered in same.heard and remembered not in other.heard


@pytest.mark.parametrize(("small", "limit"), [(True, 1300), (False, 12_100)])
def test_only_the_latest_turns_that_fit_are_recalled(small, limit):
    def run(number):
        done = Done(run_id="r", outcome="answered", answer="long " * 9000)
        fields = {"id": "r", "conversation": "c", "started_at": 0, "model": "m"}
        return RunRecord(**fields, question=f"turn {number}?", model_settings={}, events=[done])

    request = context.request("Now?", [run(number) for number in range(12)], small)
    assert "turn 11?" in request and "turn 0?" not in request and len(request) < limit


async def test_conversations_are_listed_renamed_and_deleted(ask, conversations):
    for question, name in [("one", "a"), ("two", "b"), ("three", "a")]:
        await ask(refusing(), question, name)
    listed = [(one.name, one.runs, one.first_question) for one in await conversations.all()]
    assert listed == [("a", 2, "one"), ("b", 1, "two")]

    with pytest.raises(AnalyticsError, match="already called"):
        await conversations.rename("a", "b")
    await conversations.rename("a", "it's; --")
    await conversations.delete("b")
    assert [run.question for run in await conversations.runs("it's; --")] == ["one", "three"]
    assert len(await conversations.runs()) == 2
    with pytest.raises(AnalyticsError, match="NOT_FOUND"):
        await conversations.delete("b")


async def test_a_conversation_can_be_deleted_while_it_runs(ask, conversations):
    async def deleting():
        await conversations.delete("talk")
        return call("ask_user", question="Which?")

    assert (await ask(Scripted(deleting)))[-1].outcome == "needs_human"
    assert await conversations.runs() == []


async def test_another_workspace_sees_none_of_them(ask, plain, tmp_path):
    await ask(refusing())
    async with runtime.open_runtime([tmp_path], plain) as other:
        assert await (await Conversations.of(other)).runs("talk") == []
