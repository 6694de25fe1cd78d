#!/usr/bin/env bash
# Runs the chaos test for longer than CI does, and prints what it counted.
#
#   tests/chaos.sh [FAULTS [SEED]]     1000 faults and a random seed unless given
set -euo pipefail
cd "$(dirname "$0")/.."
source deploy/lib/packages.sh

[ -n "${KERNELFARM_BIN:-}" ] || deploy/build.sh release
apt_install python3 python3-pytest python3-yaml
CHAOS_FAULTS="${1:-1000}" CHAOS_SEED="${2:-$RANDOM}" \
  /usr/bin/python3 -m pytest --quiet --capture=no --show-capture=no tests/e2e/test_chaos.py
