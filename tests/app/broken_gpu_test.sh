#!/usr/bin/env bash
# A GPU that fails to start fails the GPU tests instead of skipping them. The driver is a mock.
# shellcheck source=tests/support/checks.sh
source tests/support/checks.sh
[[ $(get_cmake_value ETHMEASURE_CUDA) == ON ]] || skip "this build has no CUDA"

cat >driver.cpp <<'CPP'
extern "C" int cuDriverGetVersion(int* version) { return *version = 11000, 0; }
CPP
"$(get_cmake_value CMAKE_CXX_COMPILER)" -shared -fPIC driver.cpp -o libcuda.so.1
export LD_LIBRARY_PATH=$scratch${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

run_gpu_tests() { test_backend --gtest_filter='*gpu' >&2; }
expect 3 'the driver supports CUDA 11' ethmeasure --L 6 --gpu
expect 1 'the driver supports CUDA 11' run_gpu_tests
