# Sets blas_libraries and blas_include_dir, for BLAS and LAPACK with 32-bit integers. Both choices
# must run on the program's own OpenMP threads: a second pool would oversubscribe the cores.
set(BLA_VENDOR OpenBLAS CACHE STRING "BLAS and LAPACK: OpenBLAS, or Intel10_64lp for MKL")

if(BLA_VENDOR STREQUAL Intel10_64lp)
  # FindBLAS would take Intel's OpenMP runtime, since no GNU Fortran compiler is enabled.
  set(blas_libraries -Wl,--push-state,--no-as-needed)
  foreach(component mkl_intel_lp64 mkl_gnu_thread mkl_core)
    find_library(${component}_library ${component} HINTS ENV MKLROOT PATH_SUFFIXES lib lib/intel64 REQUIRED)
    list(APPEND blas_libraries ${${component}_library})
  endforeach()
  list(APPEND blas_libraries -Wl,--pop-state)
  find_path(mkl_include_dir mkl_cblas.h HINTS ENV MKLROOT PATH_SUFFIXES include mkl REQUIRED)
  set(blas_include_dir ${mkl_include_dir})
elseif(BLA_VENDOR STREQUAL OpenBLAS)
  # Debian keeps its variants in separate directories, and prefers the pthread one.
  find_library(openblas_library NAMES openblaso openblas NAMES_PER_DIR
               PATH_SUFFIXES openblas-openmp REQUIRED)
  find_path(openblas_include_dir cblas.h PATH_SUFFIXES openblas-openmp openblas REQUIRED)
  set(blas_libraries ${openblas_library})
  set(blas_include_dir ${openblas_include_dir})
else()
  message(FATAL_ERROR "BLA_VENDOR is ${BLA_VENDOR}: use OpenBLAS, or Intel10_64lp for MKL")
endif()
