#!/usr/bin/env bash
# The build finds the user's nvcc and a host compiler for it, and never drops the GPU silently.
# shellcheck source=tests/support/checks.sh
source tests/support/checks.sh

[[ $(get_cmake_value ETHMEASURE_CUDA) == ON ]] || skip "this build has no CUDA"
cmake=$(get_cmake_value CMAKE_COMMAND)
nvcc=$(get_cmake_value CMAKE_CUDA_COMPILER)
unset CUDACXX CUDAHOSTCXX NVCC_CCBIN
export CXX CMAKE_GENERATOR
CXX=$(get_cmake_value CMAKE_CXX_COMPILER)
CMAKE_GENERATOR=$(get_cmake_value CMAKE_GENERATOR)

mkdir -p bin host other/bin
PATH=$scratch/bin:$PATH:$(dirname "$cmake")
cat >CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 4.4)
project(probe LANGUAGES CXX)
include("$project/scripts/cmake/find_cuda.cmake")
message(STATUS "CUDA \${ETHMEASURE_CUDA} with \${CMAKE_CUDA_HOST_COMPILER}.")
CMAKE
host_compiler=$scratch/host/g++
printf '#!/bin/sh\nexec "%s" "$@"\n' "$(get_cmake_value CMAKE_CUDA_HOST_COMPILER)" >"$host_compiler"
# This nvcc accepts that host compiler alone, and the other is too old.
cat >bin/nvcc <<SHELL
#!/bin/bash
[[ \$* != *-ccbin* || \$* == *"$host_compiler"* ]] && exec "$nvcc" "\$@"
echo 'mathcalls.h(79): error: mock diagnostic' >&2
exit 1
SHELL
printf '#!/bin/sh\necho "release 12.0,"\n' >other/bin/nvcc
chmod +x "$host_compiler" bin/nvcc other/bin/nvcc

expect 1 'CUDAHOSTCXX' "$cmake" -B named -DCMAKE_PREFIX_PATH="$scratch/other"
expect 1 'mathcalls.h(79): error: mock diagnostic' "$cmake" -B named
expect 0 "CUDA ON with $host_compiler." env CUDAHOSTCXX="$host_compiler" "$cmake" -B named
expect 0 "CUDA ON with $host_compiler." "$cmake" -B named
expect 0 "CUDA ON with $host_compiler." env CUDACXX= CUDAHOSTCXX= PATH="$PATH:$scratch/host" "$cmake" -B found
