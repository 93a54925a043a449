find_package(GTest REQUIRED)
include(GoogleTest)
# scripts/packages gives these modules to the system's Python, and environment.yml to conda's.
find_program(REDTUNE_TEST_PYTHON python3 HINTS $ENV{CONDA_PREFIX}/bin /usr/bin REQUIRED
             DOC "A Python that has NumPy and jsonschema")

# scripts/test-gpu runs the tests with the label `gpu`, side by side. So those whose names have "Timed" get the GPU to
# themselves, and those with "Huge" take turns at its memory.
function(redtune_discover_gpu_tests name)
  set(labelled DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS gpu)
  gtest_discover_tests(${name} TEST_FILTER -*Timed*:*Huge* ${labelled})
  gtest_discover_tests(${name} TEST_FILTER *Huge*-*Timed* ${labelled} RESOURCE_LOCK gpu_memory)
  gtest_discover_tests(${name} TEST_FILTER *Timed* ${labelled} RUN_SERIAL TRUE)
  # A program that was not built has no tests to fail.
  add_test(NAME ${name}.is_built CONFIGURATIONS Gpu COMMAND ${name} --gtest_list_tests)
  set_tests_properties(${name}.is_built PROPERTIES LABELS gpu)
endfunction()

# One program from the given globs, relative to the calling folder. With device code, it counts as a GPU test.
function(redtune_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${name} PRIVATE REDTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  if(sources MATCHES "[.]cu(;|$)" OR redtune_harness IN_LIST arg_LIBRARIES)
    redtune_discover_gpu_tests(${name})
  else()
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
  endif()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
