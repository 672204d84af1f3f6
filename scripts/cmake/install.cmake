# Install rules for `cmake --install` and `cpack`.
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "The library directory, relative to the prefix")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ethmeasure)

# Libraries from a conda environment, CUDA or MKL are outside the loader's default search path.
set_target_properties(ethmeasure_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
foreach(prefix IN LISTS CMAKE_PREFIX_PATH)
  if(EXISTS ${prefix}/conda-meta) # USE_LINK_PATH leaves out .env/, which is in the source tree
    set_property(TARGET ethmeasure_cli APPEND PROPERTY INSTALL_RPATH ${prefix}/lib)
  endif()
endforeach()

install(TARGETS ethmeasure_cli)
install(TARGETS ethmeasure EXPORT ethmeasure INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ethmeasure TYPE INCLUDE)
install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/ethmeasure)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC)
include(scripts/cmake/plot.cmake)

install(EXPORT ethmeasure NAMESPACE ethmeasure:: FILE ethmeasure-targets.cmake
        DESTINATION ${package_dir})
configure_file(scripts/cmake/ethmeasure-config.cmake.in package/ethmeasure-config.cmake @ONLY)
write_basic_package_version_file(package/ethmeasure-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})

set(CPACK_GENERATOR TGZ)
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
