import os
from contextlib import closing

import docker
import pytest

from analytics_agent.sandbox.backends import engine_url, has_image
from tests.conftest import changed, in_process


@pytest.fixture(scope="session")
def docker_settings(settings):
    if not has_image(engine_url(), settings.sandbox_image):
        reason = f"no Docker engine at {engine_url()} with the image of `sandbox build`"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return changed(settings, sandbox="docker", sandbox_memory_mb=768, sandbox_cpus=1)


@pytest.fixture
def engine(docker_settings):
    with closing(docker.DockerClient(engine_url())) as client:
        yield client


@pytest.fixture
async def docker_host(folder, docker_settings):
    async with in_process(folder, docker_settings) as opened:
        yield opened


@pytest.fixture
async def monty_host(folder, settings):
    async with in_process(
        folder, changed(settings, sandbox="monty", sandbox_memory_mb=256)
    ) as host:
        yield host


@pytest.fixture(params=["monty", "docker"])
async def any_host(request, folder, settings):
    """For what both backends promise."""
    chosen = changed(settings, sandbox="monty")
    if request.param == "docker":
        chosen = request.getfixturevalue("docker_settings")
    async with in_process(folder, chosen) as opened:
        yield opened
