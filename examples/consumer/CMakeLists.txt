# A project of its own that uses redtune; docs/install.md shows how to build it.
cmake_minimum_required(VERSION 4.4)
set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "CUDA 12's own default is too old for redtune")
project(consumer LANGUAGES CXX CUDA)

set(REDTUNE_URL "" CACHE STRING "Fetch redtune from this git URL, in place of finding an installed one")
set(REPORT "" CACHE FILEPATH "Take the configs from this report")
set(TUNE "" CACHE STRING "Tune during the build, with this list of flags")

if(REDTUNE_URL)
  include(FetchContent)
  FetchContent_Declare(redtune GIT_REPOSITORY ${REDTUNE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(redtune)
else()
  find_package(redtune 0.1 REQUIRED)
endif()

add_executable(sum sum.cu)
target_link_libraries(sum PRIVATE redtune::kernels)
if(REPORT)
  redtune_target_header(sum REPORTS ${REPORT})
elseif(TUNE)
  redtune_target_header(sum TUNE ${TUNE})
endif()

# `ctest` checks a kernel of the project's own. That needs the redtune program.
if(NOT REDTUNE_URL)
  enable_testing()
  add_library(column_sums column_sums.cu)
  redtune_add_case(column_sums_case SOURCES column_sums_case.cu LIBRARIES column_sums)
endif()
