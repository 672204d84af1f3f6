# ethmeasure-plot is a launcher that holds the interpreter's path and the package's relative path.
function(write_plot_launcher target bin_dir package_parent)
  file(RELATIVE_PATH plot_parent ${bin_dir} ${package_parent})
  configure_file(scripts/cmake/ethmeasure-plot.sh.in ${target} @ONLY FILE_PERMISSIONS OWNER_READ
                 OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()

file(REAL_PATH ${PROJECT_BINARY_DIR} real_binary_dir)
write_plot_launcher(ethmeasure-plot ${real_binary_dir} ${PROJECT_SOURCE_DIR}/scripts)
write_plot_launcher(installed/ethmeasure-plot ${CMAKE_INSTALL_FULL_BINDIR}
                    ${CMAKE_INSTALL_FULL_DATADIR}/ethmeasure)
install(PROGRAMS ${PROJECT_BINARY_DIR}/installed/ethmeasure-plot TYPE BIN)
install(DIRECTORY scripts/ethmeasure_plot DESTINATION ${CMAKE_INSTALL_DATADIR}/ethmeasure
        PATTERN __pycache__ EXCLUDE)
