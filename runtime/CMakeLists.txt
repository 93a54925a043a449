# Makes no CUDA call; the tuner links it alone.
file(GLOB host_sources CONFIGURE_DEPENDS *.cpp files/*.cpp)
add_library(redtune_runtime_host ${host_sources})
target_include_directories(redtune_runtime_host PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(redtune_runtime_host SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(redtune_runtime_host PUBLIC redtune::kernels fmt::fmt Boost::headers Threads::Threads)

# Writes the headers under ROOT/redtune as initialisers, which TARGET's sources can include as NAME.
function(redtune_embed target name root)
  set(output ${PROJECT_BINARY_DIR}/generated/${name})
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compile/embed.cmake)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${root}/redtune/*)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${root} -DOUTPUT=${output} -P ${script}
    DEPENDS ${headers} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()

# NVRTC needs no GPU.
file(GLOB compile_sources CONFIGURE_DEPENDS compile/*.cpp)
add_library(redtune_runtime_compile ${compile_sources})
redtune_embed(redtune_runtime_compile runtime/embedded_kernels.inc ${PROJECT_SOURCE_DIR}/kernels)
# CUDA::nvrtc would pull in the driver.
target_link_libraries(redtune_runtime_compile PUBLIC redtune_runtime_host PRIVATE ${CUDA_nvrtc_LIBRARY} ${CMAKE_DL_LIBS})
# NVRTC opens libnvrtc-builtins itself, and for that the loader searches a program's RPATH but not its RUNPATH,
# which is the linker's default.
target_link_options(redtune_runtime_compile INTERFACE LINKER:--disable-new-dtags)

file(GLOB gpu_sources CONFIGURE_DEPENDS gpu/*.cpp)
add_library(redtune_runtime ${gpu_sources})
target_link_libraries(redtune_runtime PUBLIC redtune_runtime_compile CUDA::cudart_static ${CMAKE_DL_LIBS})
if(CUDAToolkit_VERSION VERSION_LESS 12.8) # See gpu/old_runtime.cpp.
  target_link_options(redtune_runtime INTERFACE
                      LINKER:--wrap=cudaFuncGetAttributes,--wrap=cudaFuncSetAttribute,--wrap=cudaLaunchKernelExC)
endif()
