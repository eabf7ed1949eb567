"""Profiles, measured joins and embeddings: all of it can be worked out again from the files."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute(
        """
        CREATE TABLE catalog.profiles (
            source_id text PRIMARY KEY,
            profile json NOT NULL,
            counted boolean NOT NULL DEFAULT false
        );

        CREATE TABLE catalog.overlaps (
            child_id text NOT NULL REFERENCES catalog.profiles ON DELETE CASCADE,
            child_columns text[] NOT NULL,
            parent_id text NOT NULL REFERENCES catalog.profiles ON DELETE CASCADE,
            parent_columns text[] NOT NULL,
            overlap json NOT NULL,
            PRIMARY KEY (child_id, child_columns, parent_id, parent_columns)
        );
        CREATE INDEX ON catalog.overlaps (parent_id);

        CREATE TABLE catalog.embeddings (
            model text NOT NULL,
            text_sha256 bytea NOT NULL,
            embedding public.vector NOT NULL,
            PRIMARY KEY (model, text_sha256)
        );
        """
    )
