#!/usr/bin/env bash
# Clones the committed project from a git URL, and runs the README's two commands as a new
# user. Each case builds everything, which takes minutes; the tests include the installed package.
#   tests/install/fresh_machines.sh [clone] [debian] [conda]      all three by default
#     clone   on this machine, with Clang where it is installed
#     debian  as root in a minimal Debian root with GCC 16 and CMake 4.4, without CUDA
#     conda   in such a root with neither, as a user without sudo
# The last two need root, debootstrap and micromamba. FRESH_DIR keeps the downloads between runs,
# and SUITE chooses the Debian release.
set -euo pipefail
project=$(cd "$(dirname "$0")/../.." && pwd)
work_directory=${FRESH_DIR:-$(mktemp -d)}
suite=${SUITE:-sid}
mkdir -p "$work_directory"

readme_commands='scripts/run.sh --L 11 >table.txt && cat table.txt && test -s table.txt &&
  scripts/run.sh --L 11 | cmp - table.txt && scripts/test.sh'

clone_project() {
  rm -rf "$1"
  git clone --quiet "file://$project" "$1"
}

# Sets `root` to a new copy of the minimal system, with this machine's certificates.
create_root() {
  root=$work_directory/$suite-$1
  if [[ ! -f $work_directory/$suite.complete ]]; then
    debootstrap --variant=minbase "$suite" "$work_directory/$suite"
    touch "$work_directory/$suite.complete"
  fi
  rm -rf --one-file-system "$root"
  cp -a "$work_directory/$suite" "$root"
  mkdir -p "$root/etc/ssl/certs"
  cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs"
  cp /etc/hosts /etc/resolv.conf "$root/etc"
  clone_project "$root/home/ethmeasure"
}

# run_in_root USER COMMANDS. The mounts are private, and end with the command.
run_in_root() {
  # shellcheck disable=SC2016
  unshare --mount bash -ec 'mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"; exec "$@"' \
    "$root" chroot --userspec "$1:$1" "$root" env -i HOME=/home \
    PATH=/usr/local/bin:/usr/sbin:/usr/bin bash -c "cd /home/ethmeasure && $2"
}

test_clone() {
  clone_project "$work_directory/clone"
  (
    if command -v clang++-22 >/dev/null; then export CXX=clang++-22; fi
    cd "$work_directory/clone" && bash -c "$readme_commands"
  )
}

test_debian() {
  create_root apt
  cp "$(type -P micromamba)" "$root/tmp"
  run_in_root 0 "apt-get update && apt-get install -y --no-install-recommends g++-16 &&
    /tmp/micromamba create --yes --prefix /opt/cmake --channel conda-forge 'cmake>=4.4' &&
    ln -s /opt/cmake/bin/c{make,pack,test} /usr/local/bin"
  run_in_root 0 "$readme_commands && test ! -e .env"
}

test_conda() {
  create_root conda
  cp "$(type -P micromamba)" "$root/usr/local/bin"
  chown -R 1000:1000 "$root/home"
  run_in_root 1000 "$readme_commands"
}

(($# > 0)) || set -- clone debian conda
for case in "$@"; do
  echo "== $case, in $work_directory"
  "test_$case"
done
echo "== passed: $*"
