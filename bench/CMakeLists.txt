find_package(benchmark REQUIRED)

# Apart from the program, so that the tests can link it to a simulated GPU.
add_library(redtune_bench STATIC main.cpp cases.cpp "$<FILTER:$<TARGET_OBJECTS:redtune_commands>,INCLUDE,/flags[.]cpp[.]o$>")
target_link_libraries(redtune_bench PUBLIC redtune_tuner benchmark::benchmark PRIVATE CLI11::CLI11)
target_compile_options(redtune_bench PRIVATE -O0) # The timer is elsewhere, and CLI11 is slow to optimise.
# Version 1.8 wants a unit on --benchmark_min_time, and 1.7 refuses one.
target_compile_definitions(redtune_bench PRIVATE
                           REDTUNE_MIN_TIME_UNIT="$<$<VERSION_GREATER_EQUAL:${benchmark_VERSION},1.8>:s>")

add_executable(redtune-bench $<TARGET_OBJECTS:redtune_bench>)
target_link_libraries(redtune-bench PRIVATE redtune_bench redtune_harness)

add_executable(redtune-host-bench host_data.cu)
target_link_libraries(redtune-host-bench PRIVATE redtune_peers)

add_executable(redtune-header-bench header/main.cpp)
target_link_libraries(redtune-header-bench PRIVATE redtune_tuner redtune_harness)

# For scripts/measure/gate_rates.py.
add_executable(redtune-neighbour neighbour/main.cu)
target_link_libraries(redtune-neighbour PRIVATE redtune_harness_host)
add_library(redtune_blind_nvml MODULE neighbour/blind_nvml.cpp)
set_target_properties(redtune_blind_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
                                                    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/blind-nvml)
