# Sourced by .ci/run. Gives the tests a Docker engine of their own and the sandbox image, as root
# on Debian, without an image registry.
#
#   start_docker FOLDER    keeps the engine's data and socket in FOLDER, and exports DOCKER_HOST
#   build_sandbox_image    builds a base image from Debian's packages, and the sandbox image on it
#   stop_docker

start_docker() {
  DOCKER_FOLDER=$1
  if ! command -v dockerd >/dev/null || ! command -v mmdebstrap >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends docker.io mmdebstrap >/dev/null
  fi
  mkdir -p "$DOCKER_FOLDER"
  export DOCKER_HOST="unix://$DOCKER_FOLDER/docker.sock"
  # Sandboxes have no network, so the engine leaves the machine's own alone.
  dockerd --data-root "$DOCKER_FOLDER/data" --exec-root "$DOCKER_FOLDER/exec" \
    --pidfile "$DOCKER_FOLDER/pid" --host "$DOCKER_HOST" \
    --bridge=none --iptables=false --ip-forward=false --ip-masq=false \
    >"$DOCKER_FOLDER/log" 2>&1 </dev/null &
  for _ in $(seq 120); do
    docker info >/dev/null 2>&1 && return
    sleep 0.5
  done
  cat "$DOCKER_FOLDER/log" >&2
  return 1
}

build_sandbox_image() (
  set -euo pipefail
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  # A stand-in for python:slim: this release of Debian, with `python` and `pip` on the path.
  mmdebstrap --quiet --variant=essential --include=python3-venv,libstdc++6,tzdata --format=tar \
    --customize-hook='chroot "$1" python3 -m venv /usr/local' \
    "$(. /etc/os-release && echo "$VERSION_CODENAME")" "$scratch/base.tar" http://deb.debian.org/debian
  docker import --change 'ENV PATH=/usr/local/bin:/usr/bin:/bin' "$scratch/base.tar" analytics-agent-base
  version=$(docker run --rm --network none analytics-agent-base \
    python -c 'import platform; print(platform.python_version())')
  uvx --python "$version" pip download --quiet --only-binary :all: --dest "$scratch/wheels" \
    --requirement analytics_agent/sandbox/image/requirements.txt
  uv run analytics-agent sandbox build --base analytics-agent-base --wheels "$scratch/wheels"
)

stop_docker() {
  [ -f "${DOCKER_FOLDER:-}/pid" ] || return 0
  local pid
  pid=$(cat "$DOCKER_FOLDER/pid")
  kill "$pid"
  # The engine removes this file last, after its containers and mounts.
  for _ in $(seq 60); do
    [ -f "$DOCKER_FOLDER/pid" ] || return 0
    sleep 0.5
  done
}
