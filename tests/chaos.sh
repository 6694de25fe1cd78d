#!/usr/bin/env bash
# Runs the chaos test for longer than CI does, and prints what it counted.
#
#   tests/chaos.sh [--cluster] [FAULTS [SEED]]     1000 faults and a random seed unless given
#
# --cluster: on two coordinators, PostgreSQL and SeaweedFS, which get faults too.
set -euo pipefail
cd "$(dirname "$0")/.."
source deploy/lib/packages.sh

selection="not extended"
if [ "${1:-}" = --cluster ]; then
  shift
  selection=extended
  apt_install postgresql
  command -v weed >/dev/null || conda_install seaweedfs seaweedfs=4.18 >/dev/null
fi

[ -n "${KERNELFARM_BIN:-}" ] || deploy/build.sh release
apt_install python3 python3-pytest python3-yaml
CHAOS_FAULTS="${1:-1000}" CHAOS_SEED="${2:-$RANDOM}" /usr/bin/python3 -m pytest \
  --quiet --capture=no --show-capture=no -m "$selection" tests/e2e/test_chaos.py
