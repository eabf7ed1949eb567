"""Everything that is asked of the Docker engine. These calls block."""

import math
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import docker
from docker.errors import APIError, DockerException, ImageNotFound

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.sandbox import guest
from analytics_agent.sandbox.backends import engine_url
from analytics_agent.sandbox.files import MAX_FILES_MB
from analytics_agent.sandbox.runs import OUTPUT_FOLDER
from analytics_agent.settings import Settings

LABEL = "analytics-agent.home"
MAX_PROCESSES = 128
MAX_TEMP_MB = 256

_NOBODY = 65534
_ABANDONED_SECONDS = 60


@contextmanager
def engine() -> Iterator[docker.DockerClient]:
    url = engine_url()
    if not url.startswith("unix://"):
        raise AnalyticsError(
            Code.UNAVAILABLE, "The sandbox needs a local Docker engine: a `unix://` DOCKER_HOST."
        )
    try:
        client = docker.DockerClient(url)
        try:
            yield client
        finally:
            client.close()
    except ImageNotFound:
        raise AnalyticsError(
            Code.UNAVAILABLE, "The sandbox's image is missing. Run `analytics-agent sandbox build`."
        ) from None
    except (DockerException, OSError) as error:
        raise AnalyticsError(
            Code.UNAVAILABLE,
            f"The Docker engine at {url} failed: {error}. Check that Docker is running.",
        ) from None


def start(settings: Settings) -> tuple[str, socket.socket]:
    """A new container's id and standard streams. It removes itself when those are closed."""
    with engine() as client:
        _remove_abandoned(client)
        cpus = min(settings.sandbox_cpus, client.info()["NCPU"])
        scratch = f"noexec,nosuid,nodev,uid={_NOBODY},mode=700,nr_inodes=4096"
        container = client.containers.create(
            settings.sandbox_image,
            entrypoint=["python", "-u", "-X", "utf8", "-c", guest.source()],
            labels={LABEL: str(settings.home)},
            environment={
                "HOME": "/tmp",
                "MPLCONFIGDIR": "/tmp/matplotlib",
                # Libraries would start a thread for each of the host's cores.
                "OMP_NUM_THREADS": str(math.ceil(cpus)),
            },
            # Proxy addresses in the user's Docker configuration may hold passwords.
            use_config_proxy=False,
            working_dir=OUTPUT_FOLDER,
            stdin_open=True,
            auto_remove=True,
            init=False,
            log_config={"type": "none"},
            user=f"{_NOBODY}:{_NOBODY}",
            network_mode="none",
            read_only=True,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=settings.sandbox_memory_mb << 20,
            memswap_limit=settings.sandbox_memory_mb << 20,
            nano_cpus=int(cpus * 1e9),
            pids_limit=MAX_PROCESSES,
            ulimits=[docker.types.Ulimit(name="core", soft=0, hard=0)],
            shm_size=MAX_TEMP_MB << 20,
            tmpfs={
                OUTPUT_FOLDER: f"{scratch},size={MAX_FILES_MB}m",
                "/tmp": f"{scratch},size={MAX_TEMP_MB}m",
            },
        )
        try:
            streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
            with container.attach_socket(params=streams) as attached:
                container.start()
                return container.id, socket.fromfd(
                    attached.fileno(), socket.AF_UNIX, socket.SOCK_STREAM
                )
        except BaseException:
            with suppress(APIError):
                container.remove(force=True)
            raise


def remove(container_id: str) -> None:
    # It may be gone already, or on its way; so may the engine.
    with suppress(AnalyticsError), engine() as client:
        client.api.remove_container(container_id, force=True)


def _remove_abandoned(client: docker.DockerClient) -> None:
    """A server killed between creating a container and starting it leaves one that never ran."""
    for found in client.api.containers(all=True, filters={"label": LABEL, "status": "created"}):
        if found["Created"] < time.time() - _ABANDONED_SECONDS:
            with suppress(APIError):
                client.api.remove_container(found["Id"])
