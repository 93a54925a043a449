redtune_test(harness_tests SOURCES *.cpp LIBRARIES redtune_harness redtune_tuner redtune_test_cases GTest::gmock)
target_compile_definitions(harness_tests PRIVATE REDTUNE_PROGRAM="$<TARGET_FILE:redtune>")
add_dependencies(harness_tests redtune)
