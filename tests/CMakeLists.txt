find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
include(GoogleTest)

add_library(test_settings INTERFACE)
target_include_directories(test_settings INTERFACE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_settings INTERFACE ethmeasure Eigen3::Eigen fmt::fmt hwy::hwy
                                              OpenMP::OpenMP_CXX spdlog::spdlog HDF5::HDF5)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_compile_options(test_support PUBLIC -O1) # halves the time to compile
target_compile_definitions(test_support PRIVATE ETHMEASURE_PROGRAM="$<TARGET_FILE:ethmeasure_cli>")
target_link_libraries(test_support PUBLIC test_settings GTest::gmock_main)

# One program for each directory, named test_DIRECTORY. They run in the project's root.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM test_sources REPLACE "/.*" "" OUTPUT_VARIABLE test_directories)
list(REMOVE_DUPLICATES test_directories)
foreach(directory IN LISTS test_directories)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_executable(test_${directory} ${sources})
  target_link_libraries(test_${directory} PRIVATE test_support)
  add_dependencies(test_${directory} ethmeasure_cli) # some start the program
  if(directory MATCHES "^(app|execution|extension)$")
    target_link_libraries(test_${directory} PRIVATE ethmeasure_app)
  endif()
  gtest_discover_tests(test_${directory} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE
                       PRE_TEST DISCOVERY_TIMEOUT 60)
endforeach()

# Each *_test.sh and *_test.py is one test, run in the project's root with the programs on PATH.
# Exit status 77 means skipped.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.sh *_test.py)
foreach(script IN LISTS scripts)
  set(interpreter bash)
  if(script MATCHES "py$")
    set(interpreter ${ETHMEASURE_PYTHON} -B)
  endif()
  add_test(NAME ${script} COMMAND ${interpreter} tests/${script}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(
    ${script}
    PROPERTIES LABELS script SKIP_RETURN_CODE 77 ENVIRONMENT_MODIFICATION
               "PATH=path_list_prepend:${PROJECT_BINARY_DIR};ETHMEASURE_BUILD_DIR=set:${PROJECT_BINARY_DIR}")
endforeach()

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
if(bench_sources)
  add_executable(ethmeasure-bench ${bench_sources})
  target_link_libraries(ethmeasure-bench PRIVATE test_settings benchmark::benchmark)
endif()
