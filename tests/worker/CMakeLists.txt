add_executable(fake_worker fake_worker.cpp)
target_link_libraries(fake_worker PRIVATE redtune_tuner)
target_compile_options(fake_worker PRIVATE -O0)

redtune_test(worker_tests SOURCES *_test.cpp LIBRARIES redtune_tuner GTest::gmock)
target_compile_definitions(worker_tests PRIVATE REDTUNE_FAKE_WORKER="$<TARGET_FILE:fake_worker>")
add_dependencies(worker_tests fake_worker)
