import threading

import pytest

from analytics_agent.catalog.search import embeddings
from analytics_agent.catalog.search.model import EmbeddingModel
from analytics_agent.runtime import search
from tests.catalog.workspaces import write
from tests.conftest import ToolFailure, changed, in_process


def names(reply):
    return [hit["table"] for hit in reply["tables"]]


async def ask(folder, settings, question):
    async with in_process(folder, settings) as host:
        return await host("search_metadata", question=question)


@pytest.fixture
def clinic(folder):
    write(folder, "physicians", "id surname specialty", [(1, "Roe", "heart")])
    write(folder, "vehicles", "id plate mileage", [(1, "AB", 5)])
    return folder


async def test_meaning_finds_what_no_word_matches_and_is_embedded_once(
    clinic, settings, monkeypatch
):
    first = await ask(clinic, settings, "How many doctors are there?")
    if "could not be downloaded" in str(first.get("notices")):
        pytest.skip("the embedding model cannot be downloaded here")
    embedded, embed = [], EmbeddingModel.embed
    monkeypatch.setattr(
        EmbeddingModel, "embed", lambda model, texts: embedded.extend(texts) or embed(model, texts)
    )
    second = await ask(clinic, settings, "list our cars")
    assert (names(first)[0], names(second)[0]) == ("physicians", "vehicles")
    assert embedded == ["list our cars"]


@pytest.mark.parametrize("model", ["none", "no-such-model"])
async def test_without_a_model_search_is_by_words_and_says_so(clinic, settings, model):
    reply = await ask(clinic, changed(settings, embedding_model=model), "vehicle mileages")
    assert names(reply) == ["vehicles"]
    assert "words only" in reply["notices"][0]


async def test_a_download_that_hangs_does_not_hold_the_search(clinic, settings, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(embeddings, "_load", lambda *_: released.wait(60) and None)
    monkeypatch.setattr(search, "WAIT_SECONDS", 0.1)
    reply = await ask(clinic, settings, "mileage")
    released.set()
    assert names(reply) == ["vehicles"]
    assert "not been downloaded yet" in reply["notices"][0]


@pytest.fixture
async def lexical(folder, settings):
    async with in_process(folder, changed(settings, embedding_model="none")) as host:
        yield host


async def test_values_are_found_without_accents_and_joined_through_a_bridge(folder, lexical):
    write(
        folder,
        "shops",
        "shop_id town",
        [(n, f"town {n}") for n in range(300)] + [(300, "São Paulo")],
    )
    write(folder, "stock", "shop_id item_id", [(1, 1), (1, 2), (2, 1), (2, 2)])
    reply = await lexical("search_metadata", question="fruit in sao paulo", top_k=2)
    hits = {hit["table"]: hit for hit in reply["tables"]}
    assert hits["shops"]["columns"][0]["matching_values"] == ["São Paulo"]
    assert hits["items"]["columns"][0]["matching_values"] == ["fruit"]
    assert {step["from"] for step in reply["tables"][1]["join_path"]} == {
        "stock.shop_id",
        "stock.item_id",
    }


async def test_a_large_workspace_is_searched_unloaded_and_sees_new_files(folder, lexical):
    for number in range(80):
        write(folder, f"logs/day_{number}", "at level", [(1, 2)])
    write(folder, "logs/pilots", "pilot_id name", [(1, "a")])
    write(folder, "logs/legs", "id pilot_id", [(1, 1)])
    reply = await lexical("search_metadata", question="names of pilots", top_k=2)
    assert names(reply) == ["logs_pilots", "logs_legs"]
    assert "rows" not in reply["tables"][0]
    write(folder, "logs/late", "tbfuelburn at", [(1, 2)])
    assert names(await lexical("search_metadata", question="fuel"))[0] == "logs_late"


async def test_an_empty_workspace_has_no_matches(folder, host):
    (folder / "items.csv").unlink()
    assert (await host("search_metadata", question="anything"))["tables"] == []


@pytest.mark.parametrize("arguments", [{"question": " "}, {"question": "x", "top_k": 0}])
async def test_bad_arguments_are_refused(host, arguments):
    with pytest.raises(ToolFailure, match="BAD_ARGUMENT"):
        await host("search_metadata", **arguments)
