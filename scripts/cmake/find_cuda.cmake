# Sets ETHMEASURE_CUDA. Where it is on, enables the language and finds the toolkit.
if(CMAKE_CUDA_COMPILER)
  set(nvcc ${CMAKE_CUDA_COMPILER})
elseif(NOT "$ENV{CUDACXX}" STREQUAL "")
  separate_arguments(nvcc UNIX_COMMAND "$ENV{CUDACXX}")
else()
  find_program(CMAKE_CUDA_COMPILER nvcc PATHS ENV CUDA_PATH PATH_SUFFIXES bin NO_CMAKE_PATH
               NO_CMAKE_ENVIRONMENT_PATH)
  set(nvcc ${CMAKE_CUDA_COMPILER})
endif()
if(nvcc)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE nvcc_version)
  if(nvcc_version MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_GREATER_EQUAL 12.1)
    set(nvcc_found ON)
  else()
    message(WARNING "The GPU back end needs CUDA 12.1 or later, and ${nvcc} is older")
  endif()
endif()
option(ETHMEASURE_CUDA "Build the GPU back end" ${nvcc_found})
if(NOT ETHMEASURE_CUDA)
  return()
endif()

# nvcc rejects a GCC that is newer than itself, so the .cu files may need an older one. Appends
# nvcc's output for each rejected compiler to the global property nvcc_probe_errors.
function(validate_host_compiler accepted compiler)
  set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/host_compiler_probe.cu)
  file(WRITE ${probe} "#if __GNUC__ < 12\n#error the host compiler is older than GCC 12\n#endif\n")
  execute_process(COMMAND ${nvcc} -ccbin ${compiler} -c ${probe} -o ${probe}.o
                  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(status)
    set(${accepted} FALSE PARENT_SCOPE)
    string(REPLACE "\n" "\n  " output "${output}") # message() does not rewrap indented lines
    set_property(GLOBAL APPEND_STRING PROPERTY nvcc_probe_errors "\nWith ${compiler}:\n  ${output}")
  endif()
endfunction()
if(NOT CMAKE_CUDA_HOST_COMPILER AND NOT "$ENV{CUDAHOSTCXX}" STREQUAL "")
  # Cached, since the variable may be gone when CMake runs again.
  set(CMAKE_CUDA_HOST_COMPILER $ENV{CUDAHOSTCXX} CACHE FILEPATH "nvcc's host compiler" FORCE)
elseif(nvcc)
  find_program(CMAKE_CUDA_HOST_COMPILER
               NAMES $ENV{NVCC_CCBIN} ${CMAKE_CXX_COMPILER} g++-15 g++-14 g++-13 g++-12 g++
               VALIDATOR validate_host_compiler)
  if(NOT CMAKE_CUDA_HOST_COMPILER)
    get_property(probe_errors GLOBAL PROPERTY nvcc_probe_errors)
    message(FATAL_ERROR "${nvcc} cannot compile a test file with any GCC on PATH.${probe_errors}\n"
                        "If it rejects the GCC version, install one from 12 on that it accepts (CUDA "
                        "13 takes up to g++-15) and name it in CUDAHOSTCXX. Errors in system headers "
                        "need a newer CUDA: up to 12.9 it fails on glibc 2.41. To build without the "
                        "GPU back end, pass -DETHMEASURE_CUDA=OFF")
  endif()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # Machine code from the A100 to the H200, and PTX that the driver compiles for later GPUs.
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
endif()
set(CMAKE_CUDA_STANDARD 20) # the newest before CUDA 13.3
enable_language(CUDA)
find_package(CUDAToolkit 12.1 REQUIRED) # for kernel arguments above 4 KiB

# The host compiler's directories would put its older libstdc++ first on the link line.
set(CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES "")
set(CMAKE_CUDA_RUNTIME_LIBRARY None) # CUDA::cudart_static names it by its path
