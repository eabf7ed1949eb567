"""Every setting: a flag, or a variable named `ANALYTICS_AGENT_` and the field in capitals."""

import os
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

NAME = "analytics-agent"


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


# Under root PostgreSQL runs as another user, who cannot enter root's home.
def _default_home() -> Path:
    return Path("/var/lib", NAME) if is_root() else platformdirs.user_data_path(NAME)


def _default_cache() -> Path:
    return Path("/var/cache", NAME) if is_root() else platformdirs.user_cache_path(NAME)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ANALYTICS_AGENT_",
        env_ignore_empty=True,
        frozen=True,
        use_attribute_docstrings=True,
        hide_input_in_errors=True,
    )

    home: Path = Field(default_factory=_default_home)
    """Holds the embedded cluster, the artifacts and uploaded files."""
    cache: Path = Field(default_factory=_default_cache)
    """Holds downloaded programs and models."""
    database_url: SecretStr | None = None
    """An external PostgreSQL 16 or later, prepared by `db_init`, instead of the embedded one."""
    attach: SecretStr | None = None
    """The URL of an existing database to read in place."""

    query_timeout_seconds: float = Field(30, gt=0)
    """How long one statement may run."""
    max_statement_bytes: int = Field(200_000, gt=0)
    """The longest statement."""
    max_result_rows: int = Field(5_000_000, gt=0)
    """The most rows in one result."""
    max_result_mb: int = Field(512, gt=0)
    """The most text in one result."""
    max_row_mb: int = Field(8, gt=0)
    """The most text in one row of a result, and so in one cell."""
    max_temp_file_mb: int = Field(8192, gt=0)
    """The temporary files that one statement may write."""
    postgres_memory_mb: int | None = Field(None, ge=128)
    """The memory of each process of the embedded PostgreSQL; unset, it follows the machine."""
    max_artifacts_mb: int = Field(10_240, gt=0)
    """The size of the artifact folder, past which nothing new is stored until it is pruned."""

    max_upload_mb: int = Field(2048, gt=0)
    """The largest file that the web page takes."""

    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    """The model behind `search_metadata`; `none` keeps the search lexical."""
    challenge_seconds: float = Field(20, gt=0)
    """The time that `challenge_analysis` may spend on probes."""

    sandbox: Literal["auto", "docker", "monty"] = "auto"
    """What runs Python; `auto` is Docker where its engine and image exist, else Monty."""
    sandbox_image: str = "analytics-agent-sandbox:latest"
    """The image that `analytics-agent sandbox build` builds and the Docker backend runs."""
    sandbox_memory_mb: int = Field(2048, gt=0)
    """The memory of one Python run."""
    sandbox_cpus: float = Field(2, gt=0)
    """The cores of one Python run in Docker."""

    model: str | None = None
    """The agent's language model, as `provider:name`."""
    small_model: bool | None = None
    """Give the model a short prompt and few tools; unset, this holds for Ollama's models."""
    token_budget: int = Field(400_000, gt=0)
    """The tokens that one agent run may spend."""
    trace_values: bool = False
    """Let Langfuse traces hold row values."""

    token: SecretStr | None = None
    """The bearer token of `serve --http` and `web`; unset, each start makes and prints one."""
    allowed_hosts: str = ""
    """Host names besides loopback under which `serve --http` is reached, separated by commas."""

    @field_validator("home", "cache")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().resolve()

    def environment(self) -> dict[str, str]:
        """The variables under which a child process has these same settings."""
        return dict(os.environ) | {
            f"ANALYTICS_AGENT_{name.upper()}": (
                value.get_secret_value() if isinstance(value, SecretStr) else str(value)
            )
            for name, value in self
            if name in self.model_fields_set and value is not None
        }
