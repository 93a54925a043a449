# Each example checks its own answer, and exits with 3 where there is no GPU.
function(redtune_example path)
  cmake_path(GET path FILENAME name)
  add_executable(example_${name} ${path}.cu)
  target_link_libraries(example_${name} PRIVATE redtune::kernels)
  set_target_properties(example_${name} PROPERTIES CUDA_STANDARD 17)
  add_test(NAME Example.${name} COMMAND example_${name})
  set_tests_properties(Example.${name} PROPERTIES SKIP_RETURN_CODE 3 LABELS gpu)
endfunction()

redtune_example(row_argmax)
redtune_example(own_operators)
redtune_example(kernels/block_sum)

set(REDTUNE_EXAMPLE_HEADER ${PROJECT_SOURCE_DIR}/results/h100/sum-f32.hpp
    CACHE FILEPATH "The generated header that example_tuned_sum includes")
redtune_example(tuned_sum)
target_compile_definitions(example_tuned_sum PRIVATE REDTUNE_EXAMPLE_HEADER="${REDTUNE_EXAMPLE_HEADER}")
