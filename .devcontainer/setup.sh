#!/usr/bin/env bash
set -euo pipefail

sudo apt-get update -qq
sudo apt-get install -qq --no-install-recommends chromium
python3 -m pip install --quiet --user uv
python3 -m uv sync --locked
python3 -m uv run analytics-agent doctor
