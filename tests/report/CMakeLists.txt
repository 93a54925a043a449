redtune_test(report_tests SOURCES *_test.cpp LIBRARIES redtune_tuner)
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)
set_property(SOURCE launch_header_test.cpp PROPERTY COMPILE_DEFINITIONS REDTUNE_CXX="${CMAKE_CXX_COMPILER}"
             REDTUNE_NVCC="${CMAKE_CUDA_COMPILER}" REDTUNE_CUDA_INCLUDE="${cuda_include}")

# redtune-bench on a simulated GPU.
add_executable(redtune-simulated-bench $<TARGET_OBJECTS:redtune_bench>)
target_link_libraries(redtune-simulated-bench PRIVATE redtune_simulated_harness redtune_bench)

foreach(script schema formats page gate bench)
  add_test(NAME report.${script} COMMAND ${REDTUNE_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script}_test.py)
  set_tests_properties(report.${script} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "REDTUNE=$<TARGET_FILE:redtune-simulated>;REDTUNE_BENCH=$<TARGET_FILE:redtune-simulated-bench>")
endforeach()

add_test(NAME report.header_bench_compiles
         COMMAND ${REDTUNE_TEST_PYTHON} -B ${PROJECT_SOURCE_DIR}/scripts/measure/measure_header.py prepare
                 --report ${PROJECT_SOURCE_DIR}/results/h100/sum-f32.json --folder header_bench
                 --build ${PROJECT_BINARY_DIR} --nvcc ${CMAKE_CUDA_COMPILER})
