#!/usr/bin/env bash
# Runs the six families of arXiv:2303.10069, and draws both bounds against size in bounds.png.
#   scripts/paper_figures.sh --gpu      the sizes that take a few minutes on one GPU
#   scripts/paper_figures.sh --small    small sizes, for a CPU
# Other arguments go to every ethmeasure command. Results and figure go to $PAPER_FIGURES_DIR
# (default: paper-figures). Rerun the command to resume after an interruption.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
export PATH=${ETHMEASURE_BUILD_DIR:-$root/build}:$PATH
output_directory=${PAPER_FIGURES_DIR:-paper-figures}
results_file=$output_directory/paper.h5

small=false
arguments=()
for argument in "$@"; do
  if [[ $argument == --small ]]; then small=true; else arguments+=("$argument"); fi
done

# run_family NAME SIZES [SAMPLES]
run_family() {
  echo "== $1, L = $2, at $SECONDS s" >&2
  ethmeasure "$root/configs/paper-$1.toml" --L "$2" --sample "${3:-0}" --output "$results_file" \
    ${arguments[@]+"${arguments[@]}"} >/dev/null
}

mkdir -p -- "$output_directory"
if $small; then
  run_family ising 8:14
  run_family bose-hubbard 6:8
  run_family fermion-tv 12:16:2
  run_family random-spin 8:13 0:2
  run_family random-boson 6:8 0:2
  run_family random-fermion 12:16:2 0:2
else
  run_family ising 8:18
  run_family bose-hubbard 6:11
  run_family fermion-tv 12:20:2
  run_family random-spin 8:16 0:9
  run_family random-spin 17:18
  run_family random-boson 6:9 0:9
  run_family random-boson 10 0:2
  run_family random-boson 11
  run_family random-fermion 12:16:2 0:9
  run_family random-fermion 18 0:3
  run_family random-fermion 20
fi
ethmeasure summary "$results_file" >"$output_directory/summary.txt"

# If the program was built on another machine, the launcher may be missing.
plot=(env "PYTHONPATH=$root/scripts" python3 -B -m ethmeasure_plot)
if command -v ethmeasure-plot >/dev/null; then plot=(ethmeasure-plot); fi
"${plot[@]}" "$results_file" --figure bounds --format png --dpi 110 --output "$output_directory"
