# Sets ETHMEASURE_PYTHON to an interpreter with h5py and matplotlib, which the first one on PATH
# often lacks.
if(NOT ETHMEASURE_PYTHON)
  find_program(first_python python3 NO_CACHE)
  foreach(python ${first_python} python3 /usr/bin/python3)
    execute_process(COMMAND ${python} -c "import h5py, matplotlib, sys; print(sys.executable)"
                    RESULT_VARIABLE status OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE
                    ERROR_QUIET)
    if(NOT status)
      set(ETHMEASURE_PYTHON ${path} CACHE FILEPATH "A Python with h5py and matplotlib" FORCE)
      break()
    endif()
  endforeach()
endif()
if(NOT ETHMEASURE_PYTHON)
  message(WARNING "No Python with h5py and matplotlib was found: ethmeasure-plot needs one")
  set(ETHMEASURE_PYTHON python3)
endif()
