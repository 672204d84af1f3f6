#!/usr/bin/env bash
# Tests an installed tree from outside the checkout.
#   tests/install/check_prefix.sh PREFIX PYTHON [ARGUMENTS FOR CMAKE...]
# shellcheck source=tests/support/checks.sh
source tests/support/checks.sh
prefix=$1
python=$2
shift 2

expect 0 'k = 0' "$prefix/bin/ethmeasure" --L 11 --output main.h5
"$prefix/bin/ethmeasure" "$prefix/share/ethmeasure/configs/sweep-sizes.toml" --L 8,10 \
  --param Bx=0.5 --m-max 10 --output ising.h5 >/dev/null
ln -s "$prefix/bin/ethmeasure-plot" linked-plot
env PATH=/usr/bin:/bin ./linked-plot ising.h5
[[ -n $(find . -name '*.pdf' -size +1k) ]] || fail "ethmeasure-plot wrote no figure"

# Exactly the public headers are installed, and each compiles by itself.
diff -r "$project/include" "$prefix/include" || fail "the installed headers are not those of include/"
mkdir headers
cat >headers/CMakeLists.txt <<'CMAKE'
cmake_minimum_required(VERSION 4.4)
project(headers LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(ethmeasure REQUIRED)
file(GLOB sources *.cpp)
add_library(headers OBJECT ${sources})
target_link_libraries(headers PRIVATE ethmeasure::ethmeasure)
CMAKE
for header in "$prefix"/include/ethmeasure/*/*.hpp; do
  echo "#include <${header#"$prefix/include/"}>" >"headers/$(basename "$header" .hpp).cpp"
done
cmake -S headers -B headers/build "-Dethmeasure_ROOT=$prefix" "$@"
cmake --build headers/build

cp -r "$project/tests/install/consumer" .
cmake -S consumer -B consumer/build "-Dethmeasure_ROOT=$prefix" "$@"
cmake --build consumer/build
consumer/build/measure_chain >bounds.txt
"$python" - <<'PYTHON'
import h5py
import numpy

(run,) = (run for run in h5py.File("ising.h5")["runs"].values() if run.attrs["L"] == 10)
numpy.testing.assert_allclose(numpy.loadtxt("bounds.txt"), run["lambda2"], 1e-9, equal_nan=False)
PYTHON
