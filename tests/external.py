"""Runs pytest on a PostgreSQL 16 that `db_init` alone prepared, as an owner who is no superuser.

uv run python -m tests.external tests/gateway
"""

import os
import secrets
import subprocess
import sys

from analytics_agent.database.embedded import init_script
from benchmarks.stock import stock_postgres

if __name__ == "__main__":
    with stock_postgres(major_version=16) as server:
        password = secrets.token_hex()
        server.psql(init_script().read_text(), ANALYTICS_OWNER_PASSWORD=password)
        url = server.url("analytics", "analytics_owner", password)
        command = [sys.executable, "-m", "pytest", *sys.argv[1:]]
        sys.exit(subprocess.run(command, env=os.environ | {"TEST_DATABASE_URL": url}).returncode)
