redtune_test(library_tests SOURCES *.cpp *.cu LIBRARIES redtune_test_cases GTest::gmock)
# A test counts allocations.
target_link_options(library_tests PRIVATE LINKER:--wrap=cudaMalloc)
