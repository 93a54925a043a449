# Only scripts/test-gpu runs these, by asking for the configuration Gpu. The cost starts them first.
# They take no rotation: all variants under a sanitizer would take hours.
function(redtune_sanitize tool program filter)
  set(name sanitizer.${tool}.${program})
  add_test(NAME ${name} CONFIGURATIONS Gpu
           COMMAND env compute-sanitizer --tool ${tool} --error-exitcode 1 --print-limit 5 ${ARGN}
                   $<TARGET_FILE:${program}> --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES LABELS "gpu;sanitizer" COST 100
                       FAIL_REGULAR_EXPRESSION "SKIPPED;PASSED  . 0 tests"
                       ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${CUDAToolkit_BIN_DIR};REDTUNE_TEST_ROTATION=unset:")
endfunction()

foreach(tool IN ITEMS memcheck racecheck initcheck synccheck)
  redtune_sanitize(${tool} harness_tests Variants.AllRun*)
endforeach()
# Some of these provoke errors from the CUDA runtime.
redtune_sanitize(memcheck library_tests -*Huge*:*Timed*:OutsideData.* --report-api-errors no)
redtune_sanitize(memcheck host_gpu_tests *Batches*)

add_test(NAME scripts.test_gpu COMMAND ${REDTUNE_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/script_test.py)
