from analytics_agent.database.attached import location
from analytics_agent.settings import Settings


def test_two_databases_that_only_the_environment_tells_apart_are_two_workspaces(monkeypatch):
    settings = Settings(attach="postgresql://reader:secret@localhost/shop")
    monkeypatch.delenv("PGPORT", raising=False)
    assert location(settings) == "postgresql://reader@localhost:5432/shop"
    monkeypatch.setenv("PGPORT", "6543")
    assert location(settings) == "postgresql://reader@localhost:6543/shop"
