#!/usr/bin/env bash
# Installs missing dependencies, builds everything, and runs the tests. Arguments go to ctest.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$(readlink -f "$0")")/setup.sh"

build_target all
export OMP_WAIT_POLICY=passive # tests run in parallel, and spinning threads would starve them
exec ctest --test-dir "$build_dir" --output-on-failure --no-tests=error --parallel "$job_count" "$@"
