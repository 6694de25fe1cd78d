#!/usr/bin/env bash
# Builds the release program, then measures it and its peers in the same run.
#
#   tests/bench/run.sh [--rounds N] [MEASURE…]     KERNELFARM_BIN names another program to measure
set -euo pipefail
cd "$(dirname "$0")/../.."
source deploy/lib/packages.sh

if [ -z "${KERNELFARM_BIN:-}" ]; then
  deploy/build.sh release kernelfarm >&2
  export KERNELFARM_BIN=$PWD/build/release/bin/kernelfarm
fi
apt_install python3 time unzip zstd chromium chromium-driver python3-pytest python3-selenium python3-yaml
apt_install buildbot buildbot-worker cmake git ninja-build postgresql python3-psycopg2
PYTHONPATH=tests exec /usr/bin/python3 -B -m bench "$@"
