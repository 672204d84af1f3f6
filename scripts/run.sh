#!/usr/bin/env bash
# Installs missing dependencies, builds ethmeasure, and runs it with these arguments.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$(readlink -f "$0")")/setup.sh"

build_target ethmeasure_cli >&2 </dev/null
exec "$build_dir/ethmeasure" "$@"
