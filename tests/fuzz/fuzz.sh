#!/usr/bin/env bash
# Fuzzes the parsers, starting from the example settings. Needs Clang with libFuzzer, the
# libraries from apt, and a build in ./build for the stages that declare settings.
#   tests/fuzz/fuzz.sh [SECONDS]
set -euo pipefail
cd "$(dirname "$0")/../.."
build_directory=build-fuzz
mkdir -p $build_directory/corpus
cp configs/*.toml tests/reference/*.toml $build_directory/corpus
printf '0.1:0.5:0.1' >$build_directory/corpus/range
printf 'hop=Sp0 Sm1 + hc @ 0,2' >$build_directory/corpus/observable
printf 'W=1/3,2:4' >$build_directory/corpus/coupling

"${CXX:-clang++-22}" -std=c++23 -O1 -gline-tables-only -Iinclude -Isrc -Itests \
  -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -DSPDLOG_COMPILED_LIB \
  -isystem /usr/include/eigen3 tests/fuzz/parsers_fuzzer.cpp src/{core,config,models,operators,basis,lattice}/*.cpp \
  build/libethmeasure.a -fopenmp=libgomp -lopenblas -lhwy \
  -lspdlog -lfmt -o $build_directory/parsers_fuzzer
$build_directory/parsers_fuzzer -max_total_time="${1:-60}" -max_len=1000 -artifact_prefix=$build_directory/ $build_directory/corpus
