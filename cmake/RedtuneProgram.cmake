# However a project gets redtune, it has a target `redtune` that leaves the program at the top of the build
# folder, so that one CI recipe serves them all.
include_guard(GLOBAL)

function(redtune_program_folder variable)
  set(${variable} ${CMAKE_BINARY_DIR} PARENT_SCOPE)
  # After add_subdirectory(redtune), that name is a folder's.
  if(IS_DIRECTORY ${CMAKE_BINARY_DIR}/redtune)
    set(${variable} ${CMAKE_BINARY_DIR}/redtune PARENT_SCOPE)
  endif()
endfunction()

function(redtune_link_installed_program program)
  redtune_program_folder(folder)
  add_custom_target(redtune COMMAND ${CMAKE_COMMAND} -E create_symlink ${program} ${folder}/redtune VERBATIM)
endfunction()

# As a project of its own, so that one which only uses the library needs none of the program's dependencies.
function(redtune_build_program_on_demand)
  include(ExternalProject)
  redtune_program_folder(folder)
  set(build ${PROJECT_BINARY_DIR}/program)
  set(generator Ninja)
  set(command ${CMAKE_COMMAND} --build . --target redtune)
  if(NOT CMAKE_GENERATOR MATCHES Ninja)
    set(generator ${CMAKE_GENERATOR})
    set(command "$(MAKE)" redtune)  # Only so does it share the outer build's jobs.
  endif()
  ExternalProject_Add(redtune
    SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${build} CMAKE_GENERATOR ${generator}
    CMAKE_CACHE_ARGS -DREDTUNE_BUILD_TESTS:BOOL=OFF
                     -DCMAKE_CXX_COMPILER:FILEPATH=${CMAKE_CXX_COMPILER}
                     -DCMAKE_MAKE_PROGRAM:FILEPATH=${CMAKE_MAKE_PROGRAM}
                     -DCUDAToolkit_ROOT:PATH=${CUDAToolkit_BIN_DIR}/..
                     "-DCMAKE_PREFIX_PATH:STRING=${CMAKE_PREFIX_PATH}"
    BUILD_COMMAND ${command} BUILD_BYPRODUCTS ${build}/redtune BUILD_ALWAYS ON USES_TERMINAL_BUILD ON
    INSTALL_COMMAND ${CMAKE_COMMAND} -E create_symlink ${build}/redtune ${folder}/redtune
    EXCLUDE_FROM_ALL ON)
  set_target_properties(redtune PROPERTIES REDTUNE_BUILT_PROGRAM ${build}/redtune)
endfunction()

# Sets <path> to the program, and <target> to what builds it, if anything does. It is this build's own, or else
# REDTUNE_PROGRAM, or else one on the PATH, or else the one that is built on demand.
function(redtune_find_program path target)
  set(type "")
  set(built "")
  if(TARGET redtune)
    get_target_property(type redtune TYPE)
    get_target_property(built redtune REDTUNE_BUILT_PROGRAM)
  endif()
  if(NOT type MATCHES EXECUTABLE)
    find_program(REDTUNE_PROGRAM redtune)
  endif()
  set(${target} redtune PARENT_SCOPE)
  if(type MATCHES EXECUTABLE)
    set(${path} $<TARGET_FILE:redtune> PARENT_SCOPE)
  elseif(REDTUNE_PROGRAM)
    set(${path} ${REDTUNE_PROGRAM} PARENT_SCOPE)
    set(${target} "" PARENT_SCOPE)
  elseif(built)
    set(${path} ${built} PARENT_SCOPE)
  else()
    message(FATAL_ERROR "There is no redtune program on the PATH. Install it, or set REDTUNE_PROGRAM to it.")
  endif()
endfunction()

# The same for a test. CTest builds nothing, so the default build must.
function(redtune_find_test_program path)
  redtune_find_program(${path} builder)
  if(builder)
    set_target_properties(${builder} PROPERTIES EXCLUDE_FROM_ALL OFF)
  endif()
  return(PROPAGATE ${path})
endfunction()
