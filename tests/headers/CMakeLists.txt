# The library's calls on the emulator, from files that each have a `tuned::Configs` of their own.
redtune_test(header_tests SOURCES explain_test.cpp first_file.cpp second_file.cpp ../host/lazy_runtime.cpp
             LIBRARIES redtune_test_emulator GTest::gmock)
target_compile_options(header_tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-extern-tls-init>)

# From the search to a linked program.
redtune_test(generated_header_tests SOURCES generated_test.cpp other_calls_test.cpp LIBRARIES redtune_simulation GTest::gmock)
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)
target_compile_definitions(generated_header_tests PRIVATE REDTUNE_CXX="${CMAKE_CXX_COMPILER}"
                                                          REDTUNE_CUDA_INCLUDE="${cuda_include}")
