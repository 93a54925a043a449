redtune_test(user_tests SOURCES *_test.cpp LIBRARIES redtune_tuner redtune_harness_offline redtune_test_emulator
             GTest::gmock)
# Without this, g++ 12 calls a null initializer for `extern __shared__`.
target_compile_options(user_tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-extern-tls-init>)
target_include_directories(user_tests PRIVATE ${PROJECT_SOURCE_DIR}/harness/user/device)
target_precompile_headers(user_tests PRIVATE <gmock/gmock.h> <fmt/format.h>)

foreach(part IN ITEMS check laws guide)
  add_test(NAME user.on_gpu.${part} COMMAND ${REDTUNE_TEST_PYTHON} ${PROJECT_SOURCE_DIR}/scripts/measure/measure_own_kernels.py
                                            --redtune $<TARGET_FILE:redtune> ${part})
  set_tests_properties(user.on_gpu.${part} PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)
endforeach()
# These take times, and `check` has a kernel that hangs.
set_tests_properties(user.on_gpu.check user.on_gpu.guide PROPERTIES RUN_SERIAL TRUE)
