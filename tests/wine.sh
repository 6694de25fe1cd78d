#!/usr/bin/env bash
# Builds for Windows and runs the unit tests under Wine.
#
#   tests/wine.sh [CTEST-OPTION…]
set -euo pipefail
cd "$(dirname "$0")/.."
source deploy/lib/packages.sh
source deploy/lib/wine.sh

deploy/build.sh windows all
start_wine "$PWD/build/wine"
trap stop_wine EXIT
# The tests take their DLLs from beside the program.
export WINEPATH=$PWD/build/windows/bin
ctest --test-dir build/windows --output-on-failure --parallel "$(nproc)" --no-tests=error \
  --timeout 300 "$@"
