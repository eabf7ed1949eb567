"""The ledger's records: source → execution → artifact → evidence, within a session."""

import hashlib
import secrets
from datetime import UTC, datetime
from typing import Literal, TypeAlias

from pydantic import Field, JsonValue

from analytics_agent.gateway.results import Result
from analytics_agent.records import Record

Mode: TypeAlias = Literal["strict", "permissive"]
Design: TypeAlias = Literal["observational", "randomized", "quasi_experimental"]
Status: TypeAlias = Literal["succeeded", "refused", "failed", "timed_out", "cancelled"]
Classification: TypeAlias = Literal[
    "source_fact", "derived_fact", "interpretation", "recommendation"
]
Verdict: TypeAlias = Literal["supported", "unsupported", "no_figures"]
ArtifactKind: TypeAlias = Literal["table", "chart", "file", "report"]

_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"


def new_id(prefix: str, *content: object) -> str:
    """Sixty bits, short enough for a model to copy: random, or the same for the same content."""
    seed = hashlib.sha256(repr(content).encode()).digest() if content else secrets.token_bytes(12)
    return f"{prefix}_{''.join(_ALPHABET[byte % 32] for byte in seed[:12])}"


class Entry(Record):
    """What every row of the ledger has."""

    id: str
    workspace_id: str
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))


class SessionRecord(Entry):
    mode: Mode
    analysis_design: Design
    client: str
    """The face or MCP host that opened it."""


class SourceVersion(Entry):
    """One reading of one file; an edit or another option makes a new version."""

    path: str
    table_name: str
    fingerprint: str | None
    """The file's SHA-256; None for an attached table, whose content is not ours to know."""
    row_count: int | None
    options: dict[str, JsonValue] = Field(default_factory=dict)
    notices: list[str] = Field(default_factory=list)


class Finding(Record):
    """A reason to doubt a result."""

    code: str
    message: str
    execution_id: str | None = None
    """The probe or execution that shows it."""


class Execution(Entry):
    session_id: str
    kind: Literal["sql", "python", "external"]
    code: str
    status: Status
    duration_ms: float
    source_ids: list[str] = Field(default_factory=list)
    parent_id: str | None = None
    """The Python run that asked for this statement, or the execution that it probes."""
    result: Result | None = None
    """A Python run's value is a table too: a scalar is one cell, a mapping one row."""
    result_artifact_id: str | None = None
    """The whole result, where `result` is truncated."""
    warnings: list[Finding] = Field(default_factory=list)
    error: str | None = None
    details: dict[str, JsonValue] = Field(default_factory=dict)
    """What only one kind has: a Python run's backend and output, an external one's summary."""


class Artifact(Entry):
    """A file that never changes."""

    session_id: str
    execution_id: str | None
    kind: ArtifactKind
    name: str
    media_type: str
    sha256: str
    size_bytes: int


class Removal(Entry):
    """An artifact whose bytes were pruned."""

    artifact_id: str


class Evidence(Entry):
    session_id: str
    classification: Classification
    claim: str
    verdict: Verdict
    material: bool
    source_ids: list[str] = Field(default_factory=list)
    execution_ids: list[str] = Field(default_factory=list)
    artifact_ids: list[str] = Field(default_factory=list)
    evidence_ids: list[str] = Field(default_factory=list)
    value: JsonValue = None
    figures: list[dict[str, JsonValue]] = Field(default_factory=list)
    """Each figure of the claim, as the claim checker bound it."""


class Validation(Entry):
    session_id: str
    status: Literal["validated", "warnings", "partial", "blocked"]
    claim_texts: list[str]
    outcome: dict[str, JsonValue]
    """The checks that ran, were skipped or could not decide, and their findings."""
