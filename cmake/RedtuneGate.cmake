include(${CMAKE_CURRENT_LIST_DIR}/RedtuneProgram.cmake)

# redtune_add_gate(<name> BASELINE <file> [AGAINST <dir> | CANDIDATE <file>] [KERNEL <file>]
#                  [KERNEL_DIR <dir>] [THRESHOLD <percent>] [PROGRAM <path>])
#
# Adds `redtune gate` as the CTest test <name>, labelled "gate". It writes <name>.md and <name>.xml (JUnit) in
# the current binary folder. Relative paths start at the current source folder. PROGRAM defaults to what
# redtune_find_program finds.
function(redtune_add_gate name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "BASELINE;AGAINST;CANDIDATE;KERNEL;KERNEL_DIR;THRESHOLD;PROGRAM" "")
  if(NOT arg_BASELINE OR arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "redtune_add_gate(${ARGV}): expected a name, BASELINE <file>, and any of AGAINST, "
                        "CANDIDATE, KERNEL, KERNEL_DIR, THRESHOLD and PROGRAM, each with one value")
  endif()
  if(NOT arg_PROGRAM)
    redtune_find_test_program(arg_PROGRAM)
  endif()

  set(flags --markdown ${CMAKE_CURRENT_BINARY_DIR}/${name}.md --junit ${CMAKE_CURRENT_BINARY_DIR}/${name}.xml)
  foreach(keyword AGAINST CANDIDATE KERNEL KERNEL_DIR THRESHOLD)
    if(DEFINED arg_${keyword})
      string(TOLOWER ${keyword} flag)
      string(REPLACE "_" "-" flag ${flag})
      list(APPEND flags --${flag} ${arg_${keyword}})
    endif()
  endforeach()

  add_test(NAME ${name} COMMAND ${arg_PROGRAM} gate ${arg_BASELINE} ${flags}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  # Another test on the GPU would disturb the times.
  set_tests_properties(${name} PROPERTIES RUN_SERIAL TRUE LABELS gate)
endfunction()
