cmake_minimum_required(VERSION 3.22)
project(redtune VERSION 0.1.0 LANGUAGES CXX)

find_package(CUDAToolkit REQUIRED)
add_subdirectory(kernels)
include(cmake/RedtuneGate.cmake)
include(cmake/RedtuneHeader.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()

# A project that fetches redtune for its header-only library needs nothing below.
option(REDTUNE_BUILD_PROGRAM "Build the redtune program" ${PROJECT_IS_TOP_LEVEL})
if(NOT REDTUNE_BUILD_PROGRAM)
  return()
endif()

option(REDTUNE_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(REDTUNE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Only the peers, the harness's own kernels and the tests are compiled ahead of time. Other GPUs use the PTX.
set(CMAKE_CUDA_ARCHITECTURES "75-virtual;90" CACHE STRING "GPUs to compile the peers and tests for")
set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "nvcc")
enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 17)

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>")
if(REDTUNE_WARNINGS_AS_ERRORS)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

find_package(Boost CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(harness)
add_subdirectory(tuner)
add_subdirectory(bench)
if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS redtune redtune-bench)
endif()

if(REDTUNE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
