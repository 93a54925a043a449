redtune_test(npy_tests SOURCES *_test.cpp LIBRARIES redtune_harness_host GTest::gmock)

# NumPy itself writes the files that the tests read. It belongs to conda's Python or to the system's.
find_program(REDTUNE_NUMPY_PYTHON python3 HINTS $ENV{CONDA_PREFIX}/bin /usr/bin DOC "A Python that has NumPy")
target_compile_definitions(npy_tests PRIVATE REDTUNE_NUMPY_PYTHON="${REDTUNE_NUMPY_PYTHON}")
