"""Workspaces, their tables, and the ledger."""

from alembic import op

revision = "0001"
down_revision = None

_CATALOG = """
CREATE SCHEMA catalog;

CREATE TABLE catalog.workspaces (
    id text PRIMARY KEY,
    root text NOT NULL UNIQUE,
    password text NOT NULL
);

CREATE TABLE catalog.tables (
    workspace_id text NOT NULL REFERENCES catalog.workspaces,
    path text NOT NULL,
    name text NOT NULL,
    options jsonb NOT NULL DEFAULT '{}',
    stamp text,
    source_id text,
    PRIMARY KEY (workspace_id, path),
    UNIQUE (workspace_id, name)
);
"""

_LEDGER = """
CREATE SCHEMA ledger;

CREATE TABLE ledger.links (
    chain_id text NOT NULL,
    position bigint NOT NULL,
    record_id text NOT NULL,
    hash bytea NOT NULL,
    PRIMARY KEY (chain_id, position)
);

CREATE FUNCTION ledger.link(chain text, record text, digest bytea) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    head ledger.links;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended(chain, 0));
    SELECT * INTO head FROM ledger.links WHERE chain_id = chain ORDER BY position DESC LIMIT 1;
    INSERT INTO ledger.links
    VALUES (chain, coalesce(head.position, 0) + 1, record,
            sha256(coalesce(head.hash, '') || digest));
END $$;

CREATE FUNCTION ledger.refuse_change() RETURNS trigger
LANGUAGE plpgsql AS $$ BEGIN RAISE 'The ledger is append-only.'; END $$;
"""

# Nested values are `json`, not `jsonb`: their text is hashed, so it must come back as it went in.
_RECORDS = {
    "sessions": """
        mode text NOT NULL,
        analysis_design text NOT NULL,
        client text NOT NULL
    """,
    "sources": """
        path text NOT NULL,
        table_name text NOT NULL,
        fingerprint text,
        row_count bigint,
        options json NOT NULL,
        notices json NOT NULL
    """,
    "executions": """
        session_id text NOT NULL,
        kind text NOT NULL,
        code text NOT NULL,
        status text NOT NULL,
        duration_ms double precision NOT NULL,
        source_ids json NOT NULL,
        parent_id text,
        result json,
        result_artifact_id text,
        warnings json NOT NULL,
        error text,
        details json NOT NULL
    """,
    "artifacts": """
        session_id text NOT NULL,
        execution_id text,
        kind text NOT NULL,
        name text NOT NULL,
        media_type text NOT NULL,
        sha256 text NOT NULL,
        size_bytes bigint NOT NULL
    """,
    "removals": """
        artifact_id text NOT NULL UNIQUE
    """,
    "evidence": """
        session_id text NOT NULL,
        classification text NOT NULL,
        claim text NOT NULL,
        verdict text NOT NULL,
        material boolean NOT NULL,
        source_ids json NOT NULL,
        execution_ids json NOT NULL,
        artifact_ids json NOT NULL,
        evidence_ids json NOT NULL,
        value json,
        figures json NOT NULL
    """,
    "validations": """
        session_id text NOT NULL,
        status text NOT NULL,
        claim_texts json NOT NULL,
        outcome json NOT NULL
    """,
}


def upgrade() -> None:
    op.execute(_CATALOG + _LEDGER)
    for table, columns in _RECORDS.items():
        owner = "session_id" if "session_id" in columns else "workspace_id"
        op.execute(
            f"""
            CREATE TABLE ledger.{table} (
                id text PRIMARY KEY,
                workspace_id text NOT NULL,
                created_at timestamptz NOT NULL,
                {columns}
            );
            CREATE INDEX ON ledger.{table} ({owner}, created_at)
            """
        )
    op.execute("CREATE INDEX ON ledger.executions (parent_id) WHERE parent_id IS NOT NULL")
    for table in ("links", *_RECORDS):
        op.execute(
            f"""
            REVOKE UPDATE, DELETE, TRUNCATE ON ledger.{table} FROM CURRENT_USER;
            CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger.{table}
                EXECUTE FUNCTION ledger.refuse_change()
            """
        )
