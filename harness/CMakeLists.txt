# The top of this folder makes no CUDA call; the tuner links it alone.
file(GLOB host_sources CONFIGURE_DEPENDS *.cpp)
add_library(redtune_harness_host ${host_sources})
target_include_directories(redtune_harness_host PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(redtune_harness_host SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(redtune_harness_host PUBLIC redtune::kernels fmt::fmt Boost::headers Threads::Threads)
