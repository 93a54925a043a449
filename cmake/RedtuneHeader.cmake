include(${CMAKE_CURRENT_LIST_DIR}/RedtuneProgram.cmake)

# redtune_target_header(<target> {REPORTS <file>... | TUNE <flag>...} [HEADER <name>] [DEPENDS <file>...])
#
# Links <target> to redtune::kernels and lets it include a generated header, "tuned.hpp" by default. REPORTS
# makes the header from stored reports, with no GPU. TUNE runs `redtune tune <flag>...` during the build, and
# again when the flags, the program or a file in DEPENDS changes. Relative paths start at the current source
# folder. The program is what redtune_find_program finds.
function(redtune_target_header target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER" "REPORTS;TUNE;DEPENDS")
  if((arg_REPORTS AND arg_TUNE) OR NOT (arg_REPORTS OR arg_TUNE) OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "redtune_target_header(${ARGV}): expected a target, then either REPORTS <file>... or "
                        "TUNE <flag>..., and perhaps HEADER <name> and DEPENDS <file>...")
  endif()
  if(NOT arg_HEADER)
    set(arg_HEADER tuned.hpp)
  endif()
  redtune_find_program(program builder)

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.redtune)
  set(header ${folder}/${arg_HEADER})
  cmake_path(GET header PARENT_PATH parent)
  file(MAKE_DIRECTORY ${parent})
  if(arg_TUNE)
    set(arguments tune ${arg_TUNE} -o ${header}.json --header ${header})
    set(pool USES_TERMINAL)  # Ninja then runs one at a time, so that two do not share the GPU.
  else()
    set(arguments header ${arg_REPORTS} -o ${header})
    set(pool "")
  endif()
  add_custom_command(OUTPUT ${header} COMMAND ${program} ${arguments}
                     DEPENDS ${builder} ${program} ${arg_REPORTS} ${arg_DEPENDS}
                     WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} ${pool} VERBATIM)

  string(MAKE_C_IDENTIFIER ${target}_${arg_HEADER} step)
  add_custom_target(${step} DEPENDS ${header})
  add_dependencies(${target} ${step})
  target_include_directories(${target} PRIVATE ${folder})
  target_link_libraries(${target} PRIVATE redtune::kernels)
endfunction()
