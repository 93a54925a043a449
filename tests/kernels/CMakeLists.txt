# Random cases and their right answers, shared with the library's GPU tests.
add_library(redtune_test_cases STATIC cases.cpp reference.cpp)
target_link_libraries(redtune_test_cases PUBLIC redtune_harness_host)

add_library(redtune_test_emulator STATIC emulate.cpp simt.cpp)
target_link_libraries(redtune_test_emulator PUBLIC redtune_test_cases)

redtune_test(kernel_tests SOURCES *_test.cpp LIBRARIES redtune_test_emulator GTest::gmock)
# A misaligned load faults on a GPU, so it has to here.
target_compile_options(kernel_tests PRIVATE -fsanitize=alignment -fsanitize-undefined-trap-on-error)
# Without this, g++ 12 calls a null initializer for `extern __shared__`.
target_compile_options(kernel_tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-extern-tls-init>)
