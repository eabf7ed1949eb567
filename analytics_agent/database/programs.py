"""Programs from conda-forge, installed into the cache on first use."""

import asyncio
import shutil
from pathlib import Path

from analytics_agent.database import locks
from analytics_agent.errors import AnalyticsError, Code

POSTGRESQL = ("postgresql=18", "pgvector")


def prefix(cache: Path, packages: tuple[str, ...] = POSTGRESQL) -> Path:
    return cache / packages[0].replace("=", "-")


def is_installed(cache: Path, packages: tuple[str, ...] = POSTGRESQL) -> bool:
    return (prefix(cache, packages) / ".complete").exists()


def install(cache: Path, packages: tuple[str, ...] = POSTGRESQL) -> Path:
    """The folder of the programs, downloading them if this cache lacks them."""
    target = prefix(cache, packages)
    if not is_installed(cache, packages):
        locks.create(lock := cache / "install.lock")
        with locks.exclusive(lock):
            if not is_installed(cache, packages):
                # A prefix cannot be moved into place, so a mark tells a whole one from a part.
                shutil.rmtree(target, ignore_errors=True)
                asyncio.run(_download(packages, target, cache / "conda"))
                (target / ".complete").touch()
    return target / "bin"


async def _download(packages: tuple[str, ...], target: Path, store: Path) -> None:
    import rattler

    try:
        records = await rattler.solve(
            ["conda-forge"],
            packages,
            gateway=rattler.Gateway(cache_dir=store),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, target, cache_dir=store, show_progress=False)
    except Exception as error:  # rattler's errors share no base class
        raise AnalyticsError(
            Code.UNAVAILABLE,
            f"{packages[0]} could not be installed from conda-forge ({error}). Check the network "
            "and try again, or set ANALYTICS_AGENT_DATABASE_URL to a server of your own.",
        ) from error
