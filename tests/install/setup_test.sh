#!/usr/bin/env bash
# Setup uses apt's libraries only with a compatible compiler and CMake. All tools are mocks.
# shellcheck source=tests/support/checks.sh
source tests/support/checks.sh
mkdir bin scripts
cp "$project/scripts/setup.sh" scripts

write_mock() {
  printf '#!/bin/bash\n%s\n' "$2" >"bin/$1"
  chmod +x "bin/$1"
}
# mock_compiler NAME VERSION [SYSROOT]
mock_compiler() { write_mock "$1" "[[ \$* == *-dumpversion ]] && echo $2 || echo ${3:-}"; }
mock_cmake() { write_mock cmake "echo cmake version $1 \"with \$CXX, host \$CUDAHOSTCXX.\""; }

# Like conda, it refuses an environment directly within another.
# shellcheck disable=SC2016
write_mock micromamba '[[ ! -d $(dirname "$4")/conda-meta ]] && mkdir -p "$4/conda-meta" && echo "$@"'
write_mock nvcc 'echo "release 13.0,"'
mock_compiler g++ 12
mock_compiler g++-16 16
mock_compiler conda-g++ 16.2.0 /env/sysroot
mock_cmake 4.10.0

# run_setup [VARIABLE=VALUE...]
run_setup() {
  rm -rf .env
  env -i PATH="$scratch/bin:/usr/bin:/bin" "$@" bash -euc \
    'source scripts/setup.sh; apt_install() { :; }; is_distribution_supported() { :; }; build_target all'
}
conda_message="with $scratch/.env/bin/g++,"

expect 0 'with g++-16,' run_setup
expect 0 'with g++-16 -m64,' run_setup 'CXX=g++-16 -m64'
expect 0 "$conda_message" run_setup CXX=g++
expect 0 "$conda_message" run_setup CXX=conda-g++
expect 3 'GCC 16' run_setup CXX=g++ ETHMEASURE_SETUP=apt

mock_cmake 4.3.4
expect 0 "$conda_message host $scratch/.env/opt/nvcc-host/bin/g++." run_setup
expect 0 'conda-forge gxx=15' run_setup
expect 0 'host mine.' run_setup CUDAHOSTCXX=mine
