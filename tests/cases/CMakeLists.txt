redtune_test(case_tests SOURCES *_test.cpp LIBRARIES redtune_tuner redtune_harness_offline redtune_test_emulator
             GTest::gmock)
target_compile_options(case_tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-extern-tls-init>)

add_test(NAME cases.commands COMMAND ${REDTUNE_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/case_commands_test.py)
set_tests_properties(cases.commands PROPERTIES ENVIRONMENT
  "REDTUNE=$<TARGET_FILE:redtune-simulated>;CXX=${CMAKE_CXX_COMPILER};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tuner")

add_test(NAME cases.on_gpu COMMAND ${REDTUNE_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/examples_on_gpu_test.py)
set_tests_properties(cases.on_gpu PROPERTIES LABELS gpu RUN_SERIAL TRUE SKIP_RETURN_CODE 77 ENVIRONMENT
  "REDTUNE=$<TARGET_FILE:redtune>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tuner")
