#!/usr/bin/env bash
# The program keeps to `ulimit -v` and `-d` and to a SLURM allocation, and is safe on 256 threads.
# shellcheck source=tests/support/checks.sh
source tests/support/checks.sh
unset "${!SLURM_@}" OMP_NUM_THREADS

# assert_logged TEXT COMMAND...: the command succeeds, and prints TEXT on standard error.
assert_logged() {
  expect 0 '' "${@:2}"
  grep -qF -- "$1" "$scratch/stderr" || fail "${*:2} does not log '$1': $(<"$scratch/stderr")"
  rm -f ./*-L*.h5
}

assert_logged 'on 1 thread' env SLURM_CPUS_ON_NODE=1 ethmeasure --L 4
assert_logged 'on 1 thread' env SLURM_CPUS_ON_NODE=8 SLURM_CPUS_PER_TASK=1 ethmeasure --L 4
assert_logged 'on 3 threads' env SLURM_CPUS_ON_NODE=3 OMP_NUM_THREADS=37 ethmeasure --L 4
assert_logged 'on 3 threads' env SLURM_CPUS_ON_NODE=12 'SLURM_STEP_TASKS_PER_NODE=4(x2)' \
  OMP_NUM_THREADS=37 ethmeasure --L 4
assert_logged 'on 5 threads' env SLURM_CPUS_ON_NODE=3 SLURM_MEM_PER_NODE=0 ethmeasure --L 4 --threads 5
expect 3 'the job has 200 MiB' env SLURM_MEM_PER_NODE=200 ethmeasure --L 16
expect 3 'the job has 200 MiB' env SLURM_MEM_PER_CPU=50 SLURM_CPUS_ON_NODE=4 ethmeasure --L 16

assert_logged 'on 256 threads' ethmeasure --L 10 --m-max 2 --sample 0:299 --threads 256
! grep -i openblas "$scratch/stderr" || fail "OpenBLAS had too many callers"

# AddressSanitizer maps terabytes.
[[ $(get_cmake_value CMAKE_CXX_FLAGS) != *sanitize=address* ]] || exit 0

# run_limited ULIMIT_FLAG MEBIBYTES COMMAND...
run_limited() (
  ulimit "$1" $(($2 * 1024))
  exec timeout 120 "${@:3}"
)

ethmeasure --L 6 --sample 0:3 --output stored.h5 >/dev/null
ethmeasure --L 6 --sample 0:3 --output shard.h5 --shard 0/1
for flag in -v -d; do
  for mebibytes in 150 200 250 300 350 390 450 700 1100 1600 3000; do
    rm -rf new.h5* merged.h5*
    cp -r shard.h5.parts merged.h5.parts
    while read -ra arguments; do
      status=0
      run_limited "$flag" "$mebibytes" ethmeasure "${arguments[@]}" >log 2>&1 </dev/null || status=$?
      # The dynamic loader's failure, with status 127, precedes the program.
      ((status == 127)) && grep -q 'loading shared libraries' log && continue
      ((status == 0 || (status == 3 && mebibytes < 1100))) ||
        fail "ulimit $flag at $mebibytes MiB: ${arguments[*]} exits with $status: $(<log)"
    done <<'COMMANDS'
--L 6 --threads 1 --output new.h5
--L 11 --m-max 2 --threads 2 --output new.h5
--L 8 --sample 0:19 --threads 256 --output new.h5
--L 6:12 --threads 256 --dry-run
slurm --L 6:12
summary stored.h5
merge merged.h5
COMMANDS
  done
done

# Memory runs out inside HDF5, which must not be mistaken for a damaged file.
ethmeasure --model ising --L 4 --m-max 0 --param Bx=1:8000 --output large.h5 >/dev/null
min_mebibytes=10
until run_limited -d "$min_mebibytes" ethmeasure --version &>/dev/null; do ((min_mebibytes += 2)); done
for extra_mebibytes in 0 3 6 9 12; do
  expect 3 'memory' run_limited -d $((min_mebibytes + extra_mebibytes)) ethmeasure summary large.h5
done

assert_logged 'on 3 threads' run_limited -v 16000 env OMP_NUM_THREADS=3 ethmeasure --L 4
assert_logged 'of 256 threads' run_limited -v 2000 ethmeasure --L 4 --threads 256
expect 3 'needs at least' run_limited -v 1100 ethmeasure --L 17 --m-max 0
# libgomp cannot create these threads.
expect 3 'out of memory or threads' run_limited -v 4000 env OMP_STACKSIZE=8G \
  ethmeasure --L 6,7 --threads 2
