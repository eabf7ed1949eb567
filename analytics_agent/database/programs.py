"""PostgreSQL's programs, installed from conda-forge on first use."""

import asyncio
import shutil
from pathlib import Path

from analytics_agent.database.locks import exclusive
from analytics_agent.errors import AnalyticsError, Code

MAJOR_VERSION = 18


def prefix(cache: Path) -> Path:
    return cache / f"postgresql-{MAJOR_VERSION}"


def is_installed(cache: Path) -> bool:
    return (prefix(cache) / ".complete").exists()


def install(cache: Path) -> Path:
    """The folder of the programs, downloading them if this cache lacks them."""
    target = prefix(cache)
    cache.mkdir(parents=True, exist_ok=True)
    with exclusive(cache / "postgresql.lock"):
        if not is_installed(cache):
            # A prefix cannot be moved into place, so a mark tells a whole one from a broken one.
            shutil.rmtree(target, ignore_errors=True)
            asyncio.run(_download(target, cache / "conda"))
            (target / ".complete").touch()
    return target / "bin"


async def _download(target: Path, packages: Path) -> None:
    import rattler

    try:
        records = await rattler.solve(
            ["conda-forge"],
            [f"postgresql {MAJOR_VERSION}.*", "pgvector"],
            gateway=rattler.Gateway(cache_dir=packages),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, target, cache_dir=packages, show_progress=False)
    except Exception as error:  # rattler's errors share no base class
        raise AnalyticsError(
            Code.UNAVAILABLE,
            f"PostgreSQL could not be installed from conda-forge ({error}). Check the network and "
            "try again, or set ANALYTICS_AGENT_DATABASE_URL to a server of your own.",
        ) from error
