#!/usr/bin/env bash
# The clang-tidy cache rechecks a file if, and only if, one of its inputs has changed.
# shellcheck source=tests/support/checks.sh
source tests/support/checks.sh
command -v clang-tidy-22 clang-scan-deps-22 clang++-22 | wc -l | grep -qx 3 ||
  skip "Clang 22 is not installed"

mkdir first
cd first
printf 'Checks: "-*,modernize-use-nullptr"\nWarningsAsErrors: "*"\nHeaderFilterRegex: ".*"\n' >.clang-tidy
echo 'inline int* get_pointer() { return nullptr; }' >a.hpp
echo '#include "a.hpp"' >a.cpp
echo 'int value = 0;' >b.cpp

# run_tidy FLAGS
run_tidy() {
  local entry='{"directory": "%s", "file": "%s", "command": "clang++-22 %s -c %s"}'
  mkdir -p build
  echo "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" >build/CMakeCache.txt
  # shellcheck disable=SC2059
  printf "[$entry, $entry]" "$PWD/build" "$PWD/a.cpp" "$1" "$PWD/a.cpp" \
    "$PWD/build" "$PWD/b.cpp" -O1 "$PWD/b.cpp" >build/compile_commands.json
  python3 -B "$project/.ci/cached_tidy.py" build "$scratch/cache" | tee /dev/fd/3
} 3>&2

expect 0 'checking 2 of 2' run_tidy -O1
cp -r . ../second
cd ../second
expect 0 'checking 0 of 2' run_tidy -O1
expect 0 'checking 1 of 2' run_tidy -DFLAG
sed -i 's/-\*,/-*,misc-redundant-expression,/' .clang-tidy
expect 0 'checking 2 of 2' run_tidy -O1
sed -i 's/nullptr/0/' a.hpp
expect 1 'modernize-use-nullptr' run_tidy -O1
expect 1 'checking 1 of 2' run_tidy -O1
