# shellcheck shell=bash
# Sourced by run.sh and test.sh: installs missing dependencies, and defines `build_target TARGET`.
#   ETHMEASURE_SETUP       apt, conda, or none where the libraries come from elsewhere
#   ETHMEASURE_BUILD_DIR   default: build/
#   ETHMEASURE_CMAKE_ARGS  more arguments for CMake, split at spaces

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${ETHMEASURE_BUILD_DIR:-$root/build}
conda_env=$root/.env
host_env=$conda_env/opt/nvcc-host # conda refuses an environment directly within another
core_count=$(env -u OMP_NUM_THREADS nproc)
job_count=${CMAKE_BUILD_PARALLEL_LEVEL:-$((core_count < 8 ? core_count : 8))} # a login node is shared

gcc_version=16
cmake_version=4.4
# The distribution's own g++ provides the C library's headers, and serves as nvcc's host compiler.
apt_packages=(g++ ninja-build git libopenblas-openmp-dev libeigen3-dev libhwy-dev libcli11-dev
  libtomlplusplus-dev libhdf5-dev libspdlog-dev libfmt-dev libgtest-dev libgmock-dev
  libbenchmark-dev python3-h5py python3-matplotlib)
conda_packages=("gxx>=$gcc_version" "cmake>=$cmake_version" binutils ninja 'openblas=*=*openmp*'
  'eigen>=5' 'libhwy>=1.4' 'cli11>=2.7' tomlplusplus 'hdf5[version=">=2",build="nompi*"]'
  'spdlog>=1.17' 'fmt>=12' 'gtest>=1.18' benchmark python h5py matplotlib-base)

fail() {
  echo "$*" >&2
  exit 3
}

are_packages_installed() {
  local states
  # shellcheck disable=SC2016
  states=$(dpkg-query --show --showformat '${db:Status-Status}\n' "$@" 2>/dev/null) &&
    ! grep -qvx installed <<<"$states"
}

# Prompts for a password only if the user is in a sudo group: on a cluster, a failed sudo is reported.
can_become_root() {
  ((EUID == 0)) && return
  command -v sudo >/dev/null || return
  sudo -n true 2>/dev/null || { [[ -t 2 && " $(id -nG) " =~ \ (sudo|admin|wheel)\  ]] && sudo -v; }
}

apt_get() {
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@"
}

# Fails if apt cannot install the packages.
apt_install() {
  are_packages_installed "$@" && return
  command -v apt-get >/dev/null && can_become_root || return
  apt_get update # one broken source must not stop the others from being used
  apt_get install -y --no-install-recommends "$@"
}

# Releases before Debian 12 and Ubuntu 24.04 lack toml++ 3 or Highway 1.
is_distribution_supported() {
  local ID='' VERSION_ID=''
  [[ -r /etc/os-release ]] && eval "$(grep -E '^(ID|VERSION_ID)=' /etc/os-release)"
  case $ID-$VERSION_ID in
    debian-9 | debian-1[01] | ubuntu-1* | ubuntu-2[0-2].*) return 1 ;;
  esac
}

# is_version_at_least MIN_VERSION VERSION
is_version_at_least() { printf '%s\n' "$@" | sort --check=quiet --version-sort; }

# Prints CXX, or else the name of a GCC on PATH, if it is new enough. A compiler with a C library of
# its own, as in an active conda environment, would not match apt's libraries.
find_system_compiler() {
  local name compiler_command
  for name in "${CXX:-g++}" "${CXX:-g++-$gcc_version}"; do
    read -ra compiler_command <<<"$name"
    is_version_at_least "$gcc_version" "$("${compiler_command[@]}" -dumpversion 2>/dev/null)" || continue
    [[ $("${compiler_command[@]}" -print-sysroot 2>/dev/null) != /?* ]] && echo "$name" && return
  done
}

has_toolchain() {
  [[ -n $(find_system_compiler) ]] &&
    is_version_at_least "$cmake_version" "$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p')"
}

# Prints the newest GCC that nvcc accepts as its host compiler, if that is not the project's own.
get_nvcc_host_package() {
  local nvcc
  read -ra nvcc <<<"${CUDACXX:-nvcc}"
  case $("${nvcc[@]}" --version 2>/dev/null) in
    *'release 12.'[1-3],*) echo 'gxx=12' ;;
    *'release 12.'[4-7],*) echo 'gxx=13' ;;
    *'release 12.'[89],*) echo 'gxx=14' ;;
    *'release 13.'*) echo 'gxx=15' ;;
  esac
}

# conda_install PREFIX PACKAGES...
conda_install() {
  local prefix=$1 stamp=$1/ethmeasure-packages tool action=create
  shift
  [[ -f $stamp && $(<"$stamp") == "$*" ]] && return
  [[ -d $prefix/conda-meta ]] && action=install
  # Where these tools are shell functions, the variables point to the programs.
  for tool in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    command -v "$tool" >/dev/null || continue
    "$tool" "$action" --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" ||
      fail "$tool could not create $prefix"
    echo "$*" >"$stamp"
    return
  done
  fail "The build needs GCC $gcc_version, CMake $cmake_version and some libraries. Put micromamba," \
    "mamba or conda on PATH, and all come from conda-forge. Or put those two on PATH, and the" \
    "libraries come from apt (as root or with sudo, on Debian 12, Ubuntu 24.04 or later)."
}

# Sets `package_source` to apt, conda or none.
install_dependencies() {
  local host_package
  package_source=${ETHMEASURE_SETUP:-}
  if [[ -z $package_source ]]; then
    package_source=conda
    if [[ ! -d $conda_env ]] && has_toolchain && is_distribution_supported && apt_install "${apt_packages[@]}"; then
      package_source=apt
    fi
  fi
  case $package_source in
    apt)
      has_toolchain || fail "apt's libraries need CMake $cmake_version and GCC $gcc_version (not a" \
        "conda environment's), on PATH or in CXX. ETHMEASURE_SETUP=conda installs all of them."
      apt_install "${apt_packages[@]}" || fail "apt could not install ${apt_packages[*]}"
      ;;
    conda)
      conda_install "$conda_env" "${conda_packages[@]}"
      host_package=$(get_nvcc_host_package)
      if [[ -n $host_package && -z ${CUDAHOSTCXX:-} ]]; then
        conda_install "$host_env" "$host_package"
        export CUDAHOSTCXX=$host_env/bin/g++
      fi
      ;;
    none) ;;
    *) fail "ETHMEASURE_SETUP is '$package_source': use apt, conda or none" ;;
  esac
}

build_target() {
  local package_source arguments
  PATH=$PATH:/usr/local/cuda/bin
  install_dependencies
  read -ra arguments <<<"${ETHMEASURE_CMAKE_ARGS:-}"
  [[ $package_source == conda ]] && PATH=$conda_env/bin:$PATH

  if [[ ! -f $build_dir/build.ninja && ! -f $build_dir/Makefile ]]; then
    rm -f "$build_dir/CMakeCache.txt" # left by a failed configuration
    if command -v ninja >/dev/null; then arguments+=(-G Ninja); else arguments+=(-G "Unix Makefiles"); fi
    case $package_source in
      conda)
        arguments+=("-DCMAKE_PREFIX_PATH=$conda_env" "-DHDF5_ROOT=$conda_env")
        export CC=$conda_env/bin/gcc CXX=$conda_env/bin/g++
        ;;
      apt) # An active conda environment's libraries would not match the system's.
        arguments+=(-DCMAKE_PREFIX_PATH=/usr)
        # Debian's HDF5 2 is found only by its CMake package, and its HDF5 1.10 has none.
        compgen -G '/usr/lib/*/cmake/hdf5*' >/dev/null || arguments+=(-DHDF5_NO_FIND_PACKAGE_CONFIG_FILE=ON)
        CXX=$(find_system_compiler) # or that prefix would choose the distribution's older one
        export CXX
        ;;
    esac
  fi
  if ((${#arguments[@]} > 0)); then cmake -B "$build_dir" -S "$root" "${arguments[@]}"; fi
  cmake --build "$build_dir" --parallel "$job_count" --target "$1"
}
