"""The embedded server's settings, which follow the machine."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from analytics_agent.settings import Settings

_MB = 2**20


def memory_mb() -> int:
    total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    with suppress(OSError, ValueError):  # no container, or one without a limit
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total // _MB


def process_limit_mb(settings: Settings) -> int:
    """PostgreSQL has no memory limit for a query, so each of its processes runs under this one."""
    return settings.postgres_memory_mb or min(max(memory_mb() // 6, 512), 8192)


def server_settings(limit_mb: int) -> dict[str, object]:
    memory, cores = memory_mb(), os.cpu_count() or 1
    return {
        "listen_addresses": "",
        "max_connections": 200,
        "max_locks_per_transaction": 256,
        "timezone": "UTC",
        "jit": "off",
        "shared_buffers": f"{min(memory // 6, 8192)}MB",
        "effective_cache_size": f"{memory // 2}MB",
        "work_mem": f"{limit_mb // 16}MB",
        "maintenance_work_mem": f"{limit_mb // 8}MB",
        # Pages are mostly in memory, so rows cost more beside them than the defaults assume.
        "random_page_cost": 1.1,
        "cpu_tuple_cost": 0.025,
        # count(DISTINCT x) then sorts each group, which is less work than sorting the table.
        "enable_presorted_aggregate": "off",
        # The defaults spare a busy server's cores; this one serves an analyst who is waiting.
        "parallel_setup_cost": 300,
        "parallel_tuple_cost": 0.01,
        "min_parallel_table_scan_size": "2MB",
        "max_worker_processes": cores + 8,
        "max_parallel_workers": cores,
        "max_parallel_workers_per_gather": min(cores - 1, 8),  # the leader works too
        # A parallel hash join then reuses memory, where it would have the kernel clear new pages.
        "min_dynamic_shared_memory": f"{limit_mb // 16}MB",
        "dynamic_shared_memory_type": "posix" if _has_shared_memory() else "mmap",
        # With no replica, a table that is loaded where it is created skips the write-ahead log.
        "wal_level": "minimal",
        "max_wal_senders": 0,
        # Errors and statements quote users' data, which belongs in no log.
        "log_min_messages": "fatal",
        "log_min_error_statement": "panic",
        "log_checkpoints": "off",
    }


def _has_shared_memory() -> bool:
    """A container's 64 MB of /dev/shm is too little for a parallel hash join."""
    return not Path("/dev/shm").exists() or shutil.disk_usage("/dev/shm").total >= 1024 * _MB
