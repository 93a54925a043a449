include(${CMAKE_CURRENT_LIST_DIR}/RedtuneGate.cmake)

# redtune_add_case(<name> SOURCES <file>... [LIBRARIES <target>...] [CASES <case>...] [BASELINE <file>])
#
# Builds the sources into the module <name>, with the project's own flags and the libraries' usage requirements.
# Adds `redtune check` on it as the CTest test <name>.check, or as <name>.<case>.check for each of CASES, labelled
# "check". With BASELINE it also adds the gate <name>.gate. Relative paths start at the current source folder.
function(redtune_add_case name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "BASELINE" "SOURCES;LIBRARIES;CASES")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "redtune_add_case(${ARGV}): expected a name, SOURCES <file>..., and any of "
                        "LIBRARIES <target>..., CASES <case>... and BASELINE <file>")
  endif()
  add_library(${name} MODULE ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE redtune::kernels ${arg_LIBRARIES})
  # A gate may load the old build beside the new, and the two must share no variable.
  set_target_properties(${name} PROPERTIES PREFIX "" CUDA_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  foreach(library IN LISTS arg_LIBRARIES)
    if(TARGET ${library})
      get_target_property(aliased ${library} ALIASED_TARGET)
      if(aliased)
        set(library ${aliased})
      endif()
      set_target_properties(${library} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    endif()
  endforeach()

  redtune_find_test_program(program)
  if(NOT arg_CASES)
    add_test(NAME ${name}.check COMMAND ${program} check $<TARGET_FILE:${name}>)
    set_tests_properties(${name}.check PROPERTIES LABELS check)
  endif()
  foreach(case IN LISTS arg_CASES)
    add_test(NAME ${name}.${case}.check COMMAND ${program} check $<TARGET_FILE:${name}>:${case})
    set_tests_properties(${name}.${case}.check PROPERTIES LABELS check)
  endforeach()
  if(arg_BASELINE)
    redtune_add_gate(${name}.gate BASELINE ${arg_BASELINE} KERNEL $<TARGET_FILE:${name}>)
  endif()
endfunction()
