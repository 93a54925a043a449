redtune_test(npy_tests SOURCES *_test.cpp LIBRARIES redtune_harness_host GTest::gmock)

# NumPy itself writes the files that the tests read.
target_compile_definitions(npy_tests PRIVATE REDTUNE_TEST_PYTHON="${REDTUNE_TEST_PYTHON}")
