# Makes no CUDA call; the tuner links it alone.
file(GLOB host_sources CONFIGURE_DEPENDS *.cpp cases/*.cpp data/*.cpp host/*.cpp user/*.cpp)
add_library(redtune_harness_host ${host_sources})
target_link_libraries(redtune_harness_host PUBLIC redtune_runtime_host PRIVATE ${CMAKE_DL_LIBS})

# Compiles of users' code, which need no GPU.
file(GLOB offline_sources CONFIGURE_DEPENDS compile/*.cpp)
add_library(redtune_harness_offline ${offline_sources})
redtune_embed(redtune_harness_offline harness/embedded_own.inc ${CMAKE_CURRENT_SOURCE_DIR}/user/device)
target_link_libraries(redtune_harness_offline PUBLIC redtune_harness_host redtune_runtime_compile)

set(REDTUNE_CCCL_INCLUDE "" CACHE PATH "Another CCCL's include folder, to time its CUB and Thrust as the peers")
file(GLOB peer_sources CONFIGURE_DEPENDS peers/*.cu)
add_library(redtune_peers ${peer_sources})
target_include_directories(redtune_peers BEFORE PRIVATE ${REDTUNE_CCCL_INCLUDE})
target_compile_options(redtune_peers PRIVATE -Xcompiler=-O1 -Xfatbin=-compress-all)
target_compile_definitions(redtune_peers PRIVATE CCCL_DISABLE_NVTX NVTX_DISABLE)
target_link_libraries(redtune_peers PUBLIC redtune_harness_host)

file(GLOB_RECURSE gpu_sources CONFIGURE_DEPENDS gpu/*.cpp gpu/*.cu)
add_library(redtune_harness ${gpu_sources})
target_link_libraries(redtune_harness PUBLIC redtune_harness_offline redtune_peers redtune_runtime)
