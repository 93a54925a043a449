cmake_minimum_required(VERSION 4.4)
project(redtune VERSION 0.1.0 LANGUAGES CXX)

find_package(CUDAToolkit REQUIRED)
include(cmake/RedtuneRequire.cmake)
redtune_require_cuda(${CUDAToolkit_VERSION})
add_subdirectory(kernels)
include(cmake/RedtuneProgram.cmake)
include(cmake/RedtuneGate.cmake)
include(cmake/RedtuneHeader.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()

# A project that fetches redtune for its header-only library needs nothing below.
option(REDTUNE_BUILD_PROGRAM "Build the redtune program" ${PROJECT_IS_TOP_LEVEL})
if(NOT REDTUNE_BUILD_PROGRAM)
  if(NOT PROJECT_IS_TOP_LEVEL)
    redtune_build_program_on_demand()
  endif()
  return()
endif()

redtune_require_compiler(${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION})

option(REDTUNE_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(REDTUNE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "nvcc")
include(cmake/Architectures.cmake)
# The default is not cached, so that it follows a build folder to a machine with another GPU.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES $ENV{CUDAARCHS})
elseif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  redtune_default_architectures(CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_COMPILER})
endif()
redtune_require_architectures("${CMAKE_CUDA_ARCHITECTURES}")
message(STATUS "redtune: the peers are built for ${CMAKE_CUDA_ARCHITECTURES}")
enable_language(CUDA)
# No toolkit accepts GCC 16, so nvcc has a host compiler of its own. Before CUDA 13.3 it has no C++23.
set(CMAKE_CUDA_STANDARD 20)
# Otherwise the linker would take that compiler's older libstdc++.
list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX "/gcc/")

# As C++20, g++ 12 takes `"x" + std::string()` for an overlapping copy.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers,-Wno-restrict>")
if(REDTUNE_WARNINGS_AS_ERRORS)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

find_package(Boost CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(runtime)
add_subdirectory(harness)
add_subdirectory(tuner)
add_subdirectory(bench)
if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS redtune redtune-bench)
else()
  redtune_program_folder(program_folder)
  set_target_properties(redtune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${program_folder})
endif()

if(REDTUNE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
