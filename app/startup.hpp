#pragma once

namespace ethmeasure {

// For an executable's .preinit_array, which runs before OpenBLAS's initializer maps a buffer for
// every core. Does nothing without `ulimit -v` or `-d`. Under such a limit, it executes the program
// again with one BLAS thread at load time, or exits with status 3 if even that does not fit.
void limit_blas_startup(int argc, char** argv, char** environment);

}  // namespace ethmeasure
