add_library(redtune_kernels INTERFACE)
add_library(redtune::kernels ALIAS redtune_kernels)
target_include_directories(redtune_kernels INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_compile_features(redtune_kernels INTERFACE cxx_std_17)
