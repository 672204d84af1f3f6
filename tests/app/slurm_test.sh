#!/usr/bin/env bash
# `ethmeasure slurm` against a real one-node SLURM on the loopback address.
# shellcheck source=tests/support/checks.sh
source tests/support/checks.sh
PATH=$PATH:/usr/sbin
((EUID == 0)) || skip "starting SLURM needs root"
command -v slurmctld slurmd sbatch | wc -l | grep -qx 3 || skip "SLURM is not installed"

# The queue keeps the test's own jobs only, whatever cluster this machine belongs to.
unset "${!SLURM_@}" "${!SBATCH_@}"
export SLURM_CONF=$scratch/slurm.conf
port=$((20000 + $$ % 5000 * 2))
mkdir state spool
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
SlurmUser=root
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=test Nodes=ALL Default=YES State=UP
CONF
slurmctld -D >slurmctld.log 2>&1 &
controller_pid=$!
slurmd -D -N localhost >slurmd.log 2>&1 &
node_pid=$!
stop_slurm() {
  local status=$?
  ((status == 0)) || tail -n 20 "$scratch"/*.log "$scratch"/*.out >&2
  scancel --partition test
  kill "$controller_pid" "$node_pid"
  wait
  rm -rf "$scratch"
}
trap 'set +e; stop_slurm' EXIT

wait_until() {
  local deadline=$((SECONDS + 120))
  until "$@"; do
    ((SECONDS < deadline)) || fail "timed out waiting for: $*"
    sleep 0.2
  done
}
is_node_idle() { [[ $(sinfo -h -o %t 2>/dev/null) == idle ]]; }
is_queue_empty() { [[ -z $(squeue -h) ]]; }
job_has_field() { scontrol show job "$1" | grep -F -- "$2" >/dev/null; }
wait_until is_node_idle

# Submit, cancel a task, resubmit that one, merge: with names that a shell would misparse.
output="it's \$(touch misparsed) \"é\" %j.h5"
comment="a \"b\" 'c' #d \\e"
printf 'model = "xxz"\nL = [6, 8]\nsample = "0:5"\n[params]\nW = 1\n' >sweep.toml
ethmeasure sweep.toml --output expected.h5 >/dev/null
# shellcheck disable=SC2016
ethmeasure slurm sweep.toml --tasks 3 --output "$output" --sbatch "--comment=$comment" \
  --setup 'touch "set-up-$SLURM_ARRAY_TASK_ID"' >sweep.sh
echo 'not the settings any more' >sweep.toml

job=$(OMP_NUM_THREADS=37 sbatch --parsable --hold sweep.sh)
job_has_field "$job" "Comment=$comment" || fail "the site's option was not passed verbatim"
scancel "${job}_1"
scontrol release "${job}_0" "${job}_2"
wait_until is_queue_empty
[[ -e set-up-0 && ! -e set-up-1 && -e set-up-2 ]] || fail "the wrong tasks ran"
grep -q 'on 1 thread$' "slurm-${job}_0.out" || fail "the threads do not follow the allocation"
expect 1 'missing' ethmeasure merge "$output"

sbatch --array=1 sweep.sh
wait_until is_queue_empty
print_summary() { ethmeasure summary "$1" --csv; }
diff <(print_summary expected.h5) <(print_summary "$output") || fail "the last task did not merge the whole job"
[[ $(print_summary "$output" | wc -l) -gt 2 && ! -e misparsed ]] || fail "the output's name was misparsed"
ethmeasure merge "$output"

# SIGUSR1 before the time limit makes a task save its work and requeue itself.
ethmeasure slurm --L 11 --sample 0:99999 --threads 1 --output long.h5 >long.sh
job=$(sbatch --parsable long.sh)
wait_until test -d long.h5.parts
scancel --batch --signal USR1 "${job}_0"
wait_until job_has_field "${job}_0" Restarts=1
