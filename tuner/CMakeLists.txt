file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "^${CMAKE_CURRENT_SOURCE_DIR}/cli/")
add_library(redtune_tuner ${sources})
target_link_libraries(redtune_tuner PUBLIC redtune_harness_host nlohmann_json::nlohmann_json PRIVATE ${CMAKE_DL_LIBS})

# These suites are part of the program, so that an installed copy needs no data folder.
foreach(suite default tensors)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/suites/${suite}.json)
  file(READ ${PROJECT_SOURCE_DIR}/suites/${suite}.json ${suite}_suite)
endforeach()
configure_file(built_in.hpp.in ${PROJECT_BINARY_DIR}/generated/tuner/built_in.hpp @ONLY)
include(output/page/assets.cmake)
target_include_directories(redtune_tuner PUBLIC ${PROJECT_BINARY_DIR}/generated)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
# Apart from the program, so that the tests can link the commands to a simulated GPU.
add_library(redtune_commands OBJECT ${commands})
target_link_libraries(redtune_commands PUBLIC redtune_tuner CLI11::CLI11)
# Every command file would otherwise parse and optimise all of CLI11, and none of them has a hot loop.
target_precompile_headers(redtune_commands PRIVATE <CLI/CLI.hpp> <fmt/format.h>)
target_compile_options(redtune_commands PRIVATE -O0)

# The linker keeps the first copy of an inline function, which must not be the commands' unoptimised one.
add_executable(redtune $<TARGET_OBJECTS:redtune_tuner>)
target_link_libraries(redtune PRIVATE redtune_commands redtune_harness)
