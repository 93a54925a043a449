# Makes no CUDA call; the tuner links it alone.
file(GLOB host_sources CONFIGURE_DEPENDS *.cpp host/*.cpp user/*.cpp)
add_library(redtune_harness_host ${host_sources})
target_include_directories(redtune_harness_host PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(redtune_harness_host SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(redtune_harness_host PUBLIC redtune::kernels fmt::fmt Boost::headers Threads::Threads)

# Writes the headers under ROOT/redtune as initialisers, and adds that file to the list `embedded`.
function(redtune_embed name root)
  set(output ${PROJECT_BINARY_DIR}/generated/harness/embedded_${name}.inc)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${root}/redtune/*)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${root} -DOUTPUT=${output} -P ${CMAKE_CURRENT_SOURCE_DIR}/compile/embed.cmake
    DEPENDS ${headers} compile/embed.cmake
    VERBATIM)
  set(embedded ${embedded} ${output} PARENT_SCOPE)
endfunction()
redtune_embed(kernels ${PROJECT_SOURCE_DIR}/kernels)
redtune_embed(own ${CMAKE_CURRENT_SOURCE_DIR}/user/device)

# Data, reference results and NVRTC: none of it needs a GPU.
file(GLOB offline_sources CONFIGURE_DEPENDS data/*.cpp compile/*.cpp)
add_library(redtune_harness_offline ${offline_sources} ${embedded})
target_include_directories(redtune_harness_offline PRIVATE ${PROJECT_BINARY_DIR}/generated)
# CUDA::nvrtc would pull in the driver.
target_link_libraries(redtune_harness_offline PUBLIC redtune_harness_host PRIVATE ${CUDA_nvrtc_LIBRARY} ${CMAKE_DL_LIBS})
# NVRTC opens libnvrtc-builtins itself, and for that the loader searches a program's RPATH but not its RUNPATH,
# which is the linker's default.
target_link_options(redtune_harness_offline INTERFACE LINKER:--disable-new-dtags)

set(REDTUNE_CCCL_INCLUDE "" CACHE PATH "Another CCCL's include folder, to time its CUB and Thrust as the peers")
file(GLOB peer_sources CONFIGURE_DEPENDS peers/*.cu)
add_library(redtune_peers ${peer_sources})
target_include_directories(redtune_peers BEFORE PRIVATE ${REDTUNE_CCCL_INCLUDE})
target_compile_options(redtune_peers PRIVATE -Xcompiler=-O1 -Xfatbin=-compress-all)
target_compile_definitions(redtune_peers PRIVATE CCCL_DISABLE_NVTX NVTX_DISABLE)
target_link_libraries(redtune_peers PUBLIC redtune_harness_host)

file(GLOB_RECURSE gpu_sources CONFIGURE_DEPENDS gpu/*.cpp gpu/*.cu)
add_library(redtune_harness ${gpu_sources})
target_link_libraries(redtune_harness PUBLIC redtune_harness_offline redtune_peers CUDA::cudart_static ${CMAKE_DL_LIBS})
if(CUDAToolkit_VERSION VERSION_LESS 12.8) # See gpu/runtime/old_runtime.cpp.
  target_link_options(redtune_harness INTERFACE
                      LINKER:--wrap=cudaFuncGetAttributes,--wrap=cudaFuncSetAttribute,--wrap=cudaLaunchKernelExC)
endif()
