cmake_minimum_required(VERSION 4.4)
project(ethmeasure VERSION 1.0.0 LANGUAGES CXX)

set(oldest_GNU 16)
set(oldest_Clang 22)
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}, and the build "
                      "needs GCC ${oldest_GNU} or Clang ${oldest_Clang}. Delete ${PROJECT_BINARY_DIR}, "
                      "and name one in CXX.")
endif()

option(ETHMEASURE_TESTS "Build the tests and benchmarks" ON)
option(ETHMEASURE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>")
if(ETHMEASURE_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror>
                      $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()

find_program(ETHMEASURE_CCACHE ccache DOC "The compiler cache; OFF disables it")
foreach(language CXX CUDA)
  if(ETHMEASURE_CCACHE AND NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER
     AND NOT DEFINED ENV{CMAKE_${language}_COMPILER_LAUNCHER})
    set(CMAKE_${language}_COMPILER_LAUNCHER ${ETHMEASURE_CCACHE})
  endif()
endforeach()

find_package(OpenMP REQUIRED COMPONENTS CXX)
include(scripts/cmake/find_blas.cmake)
include(scripts/cmake/find_python.cmake)
find_package(hwy REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(CLI11 REQUIRED)
enable_language(C) # for FindHDF5; any earlier, and FindOpenMP would take the C compiler's runtime
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(Eigen3 REQUIRED NO_MODULE)
include(scripts/cmake/find_cuda.cmake)

set(version_source ${PROJECT_BINARY_DIR}/version.cpp)
add_custom_target(
  ethmeasure_version
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DRELEASE=${PROJECT_VERSION}
          -DOUTPUT=${version_source} -P ${PROJECT_SOURCE_DIR}/scripts/cmake/write_version.cmake
  BYPRODUCTS ${version_source}
  COMMENT "Checking the commit"
  VERBATIM)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/backend/cuda/")
add_library(ethmeasure STATIC ${library_sources} ${version_source})
add_dependencies(ethmeasure ethmeasure_version)
add_library(ethmeasure::ethmeasure ALIAS ethmeasure)
target_compile_features(ethmeasure PUBLIC cxx_std_23)
target_include_directories(ethmeasure PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                      PRIVATE src)
# Only the headers of toml++ are used, and neither it nor Eigen is needed once this is compiled.
target_include_directories(
  ethmeasure SYSTEM PRIVATE ${blas_include_dir}
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(
  ethmeasure PRIVATE OpenMP::OpenMP_CXX ${blas_libraries} hwy::hwy fmt::fmt spdlog::spdlog
                     HDF5::HDF5 $<BUILD_INTERFACE:Eigen3::Eigen>)

# Sanitizers keep its `omp simd` loops from vectorizing, which Clang reports.
set_source_files_properties(src/analysis/level_statistics/unfolding.cpp PROPERTIES COMPILE_OPTIONS
                            $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)

# A sample must be the same on every machine, with or without fused multiply-add.
file(GLOB model_sources CONFIGURE_DEPENDS src/models/*.cpp src/operators/*.cpp)
set_source_files_properties(${model_sources} PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

if(ETHMEASURE_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS src/backend/cuda/*.cu src/backend/cuda/*.cpp)
  target_sources(ethmeasure PRIVATE ${cuda_sources})
  target_compile_definitions(ethmeasure PRIVATE ETHMEASURE_CUDA)
  target_compile_options(ethmeasure
                         PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-lineinfo>")
  # cuBLAS and cuSOLVER are loaded when first used, and the rpath leads to this toolkit's.
  target_link_libraries(ethmeasure PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  target_link_options(ethmeasure INTERFACE "LINKER:-rpath,$<TARGET_FILE_DIR:CUDA::cublas>")
endif()

file(GLOB app_sources CONFIGURE_DEPENDS app/*.cpp)
list(FILTER app_sources EXCLUDE REGEX "/app/main.cpp$")
add_library(ethmeasure_app OBJECT ${app_sources})
target_include_directories(ethmeasure_app PUBLIC . src)
target_link_libraries(ethmeasure_app PUBLIC ethmeasure CLI11::CLI11 spdlog::spdlog)
add_executable(ethmeasure_cli app/main.cpp)
set_target_properties(ethmeasure_cli PROPERTIES OUTPUT_NAME ethmeasure)
target_link_libraries(ethmeasure_cli PRIVATE ethmeasure_app)

include(scripts/cmake/install.cmake)

if(ETHMEASURE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
