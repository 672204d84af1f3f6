#!/usr/bin/env bash
# End-to-end tests of flags, help and exit statuses.
# shellcheck source=tests/support/checks.sh
source tests/support/checks.sh

expect 0 'Examples:' ethmeasure --help
expect 0 '--shell-factor' ethmeasure -h
for command in merge slurm summary; do
  expect 0 "  $command: " ethmeasure --help
  expect 0 "  ethmeasure $command " ethmeasure "$command" --help
done
expect 0 'ethmeasure 1.' ethmeasure --version

expect 2 'give for example --L 11' ethmeasure
expect 2 'did you mean --shell-factor' ethmeasure --L 6 --shel-factor 1
expect 2 'did you mean --L' ethmeasure -L 6
expect 2 "such as 'merge'" ethmeasure marge results.h5
expect 2 '--L needs a value' ethmeasure --L --gpu
expect 2 '--L is given twice' ethmeasure --L 6 --L 8
expect 2 '--L 8:6 runs backward' ethmeasure --L 8:6
expect 2 'write -2:2:0.5' ethmeasure --model ising --L 8 --param Bx=-2:0.5:2
printf 'model = "xxz"\nL = 6\nsz = [0, "-2:1:2"]\n' >range.toml
expect 2 'write -2:2:1' ethmeasure range.toml
expect 2 'has 11000000 runs' ethmeasure --L 6 --model xxz --param W=1:1000 --param Delta=1:1000 \
  --sample 0:10 --dry-run
expect 2 'one argument too many' ethmeasure --L 6 8 10
expect 2 'as in 0:9' ethmeasure --L 6 --sample 0-9
expect 2 'no brackets' ethmeasure --L '[6,8]'
expect 2 'repeat --param' ethmeasure --model xxz --L 6 --param W=1 Delta=2
printf 'L = 6\nentropy = True\n' >python.toml
expect 2 'lower case' ethmeasure python.toml
expect 2 'is missing' ethmeasure merge
expect 2 'No such file' ethmeasure absent.toml
expect 2 'is empty' ethmeasure /dev/null --L 6
expect 2 'Is a directory' ethmeasure "$scratch"
expect 2 'too large' ethmeasure /dev/zero
printf 'model = "ising"\nL = 6\nsz = 0\n' >'my séttings.toml'
expect 2 'my séttings.toml:3: ' ethmeasure 'my séttings.toml'
expect 2 '--sz: ' ethmeasure --model ising --L 6 --sz 0
expect 3 '--gpu' env CUDA_VISIBLE_DEVICES= ethmeasure --L 6 --gpu
expect 3 'standard output' bash -c 'ethmeasure --help >/dev/full'

expect 0 'sz = -1' ethmeasure --model XXZ --l=6 --sz -1 --shell_factor 1 --entropy true \
  --gpu=false --output 'ré sults.h5'
expect 2 'is an HDF5 file' ethmeasure 'ré sults.h5'

for config in "$project"/configs/sweep-*.toml; do
  ethmeasure "$config" --L 8 --output examples.h5 >/dev/null || fail "$config does not run"
done
