redtune_test(gate_tests SOURCES *.cpp LIBRARIES redtune_tuner)

add_test(NAME gate.on_gpu COMMAND ${REDTUNE_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/on_gpu_test.py)
set_tests_properties(gate.on_gpu PROPERTIES LABELS gpu RUN_SERIAL TRUE SKIP_RETURN_CODE 77
                                            ENVIRONMENT "REDTUNE=$<TARGET_FILE:redtune>")
