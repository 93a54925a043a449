file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "^${CMAKE_CURRENT_SOURCE_DIR}/cli/")
add_library(redtune_tuner ${sources})
target_link_libraries(redtune_tuner PUBLIC redtune_harness_host nlohmann_json::nlohmann_json)
