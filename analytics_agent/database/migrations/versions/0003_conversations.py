"""The agent's conversations, their runs, and each run's events."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.execute(
        """
        CREATE SCHEMA agent;

        CREATE TABLE agent.conversations (
            id text PRIMARY KEY,
            workspace_id text NOT NULL,
            name text NOT NULL,
            UNIQUE (workspace_id, name)
        );

        CREATE TABLE agent.runs (
            id text PRIMARY KEY,
            conversation_id text NOT NULL REFERENCES agent.conversations ON DELETE CASCADE,
            started_at timestamptz NOT NULL DEFAULT clock_timestamp(),
            question text NOT NULL,
            model text NOT NULL,
            model_settings json NOT NULL
        );
        CREATE INDEX ON agent.runs (conversation_id, started_at);

        CREATE TABLE agent.events (
            run_id text NOT NULL REFERENCES agent.runs ON DELETE CASCADE,
            position bigint GENERATED ALWAYS AS IDENTITY,
            event json NOT NULL,
            PRIMARY KEY (run_id, position)
        );
        """
    )
