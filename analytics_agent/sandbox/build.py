"""Builds the sandbox's image from the Dockerfile that ships in the package."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.sandbox.containers import engine


def build_image(tag: str, base: str | None = None, wheels: Path | None = None) -> Iterator[str]:
    """Yields the engine's log. With a folder of `wheels`, the build uses no network."""
    with engine() as client, TemporaryDirectory() as context:
        shutil.copytree(Path(__file__).with_name("image"), context, dirs_exist_ok=True)
        for wheel in wheels.glob("*.whl") if wheels else ():
            shutil.copy(wheel, context)
        for event in client.api.build(
            path=context,
            tag=tag,
            buildargs=({"BASE": base} if base else {}) | ({"PIP_NO_INDEX": "1"} if wheels else {}),
            network_mode="none" if wheels else None,
            forcerm=True,
            decode=True,
        ):
            if "error" in event:
                raise AnalyticsError(Code.UNAVAILABLE, f"The build failed: {event['error']}")
            yield event.get("stream", "")
