# shellcheck shell=bash
# Sourced by the shell tests: changes to a temporary directory, and sets `project` to the project's root.
set -euo pipefail
# shellcheck disable=SC2034
project=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

skip() {
  echo "skipped: $*"
  exit 77
}

# get_cmake_value NAME: prints its value in the CMake cache of the build under test.
get_cmake_value() { sed -n "s/^$1:[A-Z]*=//p" "$ETHMEASURE_BUILD_DIR/CMakeCache.txt"; }

# expect STATUS TEXT COMMAND...: the command exits with STATUS, and prints TEXT: on standard output
# if it succeeds, and otherwise on standard error.
expect() {
  local expected_status=$1 text=$2 status=0 stream=$scratch/stderr
  shift 2
  "$@" >"$scratch/stdout" 2>"$scratch/stderr" || status=$?
  ((expected_status != 0)) || stream=$scratch/stdout
  if ((status != expected_status)) || ! grep -qF -- "$text" "$stream"; then
    cat "$scratch/stdout" "$scratch/stderr" >&2
    fail "$* exits with $status; expected $expected_status and '$text'"
  fi
}
