#!/usr/bin/env bash
# The CPack archive, which holds what `cmake --install` installs, works wherever it is unpacked.
# shellcheck source=tests/support/checks.sh
source tests/support/checks.sh

PATH=$(dirname "$(get_cmake_value CMAKE_COMMAND)"):$PATH
python=$(get_cmake_value ETHMEASURE_PYTHON)
[[ -n $python ]] || skip "no Python has h5py and matplotlib"

cpack --config "$ETHMEASURE_BUILD_DIR/CPackConfig.cmake" -B archive
mkdir 'moved here'
tar -xzf archive/ethmeasure-*.tar.gz --strip-components 1 -C 'moved here'
cd "$project"
tests/install/check_prefix.sh "$scratch/moved here" "$python" -G "$(get_cmake_value CMAKE_GENERATOR)" \
  "-DCMAKE_CXX_COMPILER=$(get_cmake_value CMAKE_CXX_COMPILER)" \
  "-DCMAKE_CXX_FLAGS=$(get_cmake_value CMAKE_CXX_FLAGS)"
