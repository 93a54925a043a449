# The same tests twice: on the GPU, and on emulated kernels behind a stand-in for the CUDA runtime.
add_library(redtune_host_cases OBJECT calls_test.cpp)
target_link_libraries(redtune_host_cases PUBLIC redtune_test_cases GTest::gtest)
target_compile_options(redtune_host_cases PRIVATE -O0)

redtune_test(host_gpu_tests SOURCES on_gpu.cu LIBRARIES redtune_host_cases)

redtune_test(host_tests SOURCES on_emulator.cpp lazy_runtime.cpp pipeline_test.cpp files_test.cpp harness_test.cpp
                                scratch_test.cpp
             LIBRARIES redtune_host_cases redtune_test_emulator redtune_harness_offline GTest::gmock)
target_compile_options(host_tests PRIVATE -fsanitize=alignment -fsanitize-undefined-trap-on-error
                                          $<$<CXX_COMPILER_ID:GNU>:-fno-extern-tls-init>)

add_test(NAME host.reduce_command COMMAND ${REDTUNE_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/reduce_command_test.py)
set_tests_properties(host.reduce_command PROPERTIES LABELS gpu ENVIRONMENT "REDTUNE=$<TARGET_FILE:redtune>")
