redtune_test(value_tests SOURCES *_test.cpp LIBRARIES redtune_harness redtune_test_cases)

# As a program that is built for speed at any cost includes the library.
redtune_test(fast_math_tests SOURCES fast_math_test.cu LIBRARIES redtune::kernels)
target_compile_options(fast_math_tests PRIVATE -O3 --use_fast_math -Xcompiler=-ffast-math)
target_link_options(fast_math_tests PRIVATE -ffast-math)

add_test(NAME values.near_miss_operators COMMAND ${REDTUNE_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/near_miss_test.py)
set_tests_properties(values.near_miss_operators PROPERTIES ENVIRONMENT "NVCC=${CMAKE_CUDA_COMPILER}")
