add_library(redtune_simulation simulated_gpu.cpp)
target_link_libraries(redtune_simulation PUBLIC redtune_tuner)

redtune_test(tuner_tests SOURCES *_test.cpp LIBRARIES redtune_simulation GTest::gmock)
target_precompile_headers(tuner_tests PRIVATE <gmock/gmock.h> <fmt/format.h>)

# The commands as they are in the program, on simulated GPUs.
add_library(redtune_simulated_harness OBJECT simulated_harness.cpp)
target_link_libraries(redtune_simulated_harness PUBLIC redtune_simulation)
set(commands "/(main|flags|gpus|worker|tune|header|merge|report|gate|list|devices|describe)[.]cpp[.]o$")
add_executable(redtune-simulated $<TARGET_OBJECTS:redtune_tuner>
               "$<FILTER:$<TARGET_OBJECTS:redtune_commands>,INCLUDE,${commands}>")
target_link_libraries(redtune-simulated PRIVATE redtune_simulated_harness redtune_harness_offline)

add_test(NAME tuner.commands COMMAND ${REDTUNE_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/commands_test.py)
add_test(NAME tuner.stale COMMAND ${REDTUNE_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/stale_test.py)
add_test(NAME tuner.outputs COMMAND ${REDTUNE_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/outputs_test.py)
add_test(NAME tuner.tensors COMMAND ${REDTUNE_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/tensors_test.py)
add_test(NAME layers COMMAND ${REDTUNE_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py)
add_test(NAME tuner.slurm COMMAND ${PROJECT_SOURCE_DIR}/scripts/slurm/local-cluster ${CMAKE_CURRENT_SOURCE_DIR}/slurm_test.sh)
set_tests_properties(tuner.commands tuner.stale tuner.outputs tuner.tensors tuner.slurm PROPERTIES SKIP_RETURN_CODE 77
                     ENVIRONMENT "REDTUNE=$<TARGET_FILE:redtune-simulated>;CXX=${CMAKE_CXX_COMPILER}")
