# Random cases and their right answers, shared with the library's GPU tests.
add_library(redtune_test_cases STATIC cases.cpp reference.cpp)
target_link_libraries(redtune_test_cases PUBLIC redtune_harness_host)
# GCC 16 sees an overflow in the shifts of Boost 1.74's cpp_int.
set_source_files_properties(reference.cpp PROPERTIES COMPILE_OPTIONS "-Wno-array-bounds;-Wno-stringop-overflow")

add_library(redtune_test_emulator STATIC emulate.cpp simt.cpp)
target_link_libraries(redtune_test_emulator PUBLIC redtune_test_cases)

redtune_test(kernel_tests SOURCES *_test.cpp LIBRARIES redtune_test_emulator GTest::gmock)

# Under AddressSanitizer, even a stray read whose value is thrown away is caught.
redtune_test(sanitized_kernel_tests SOURCES sanitized/*.cpp emulate.cpp simt.cpp LIBRARIES redtune_test_cases)
target_compile_options(sanitized_kernel_tests PRIVATE -fsanitize=address)
target_link_options(sanitized_kernel_tests PRIVATE -fsanitize=address)

foreach(program IN ITEMS kernel_tests sanitized_kernel_tests)
  # A misaligned load faults on a GPU, so it has to here.
  target_compile_options(${program} PRIVATE -fsanitize=alignment -fsanitize-undefined-trap-on-error)
  # Without this, g++ 12 calls a null initializer for `extern __shared__`.
  target_compile_options(${program} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-extern-tls-init>)
endforeach()

# The oldest architecture, the first with asynchronous copies, and the newest, which takes sm_90's branches.
redtune_known_architectures(known ${CMAKE_CUDA_COMPILER})
list(GET known 0 oldest)
list(GET known -1 newest)
foreach(architecture IN ITEMS sm_${oldest} sm_80 sm_${newest})
  add_test(
    NAME Nvcc.CompilesEveryVariantFor_${architecture}
    COMMAND
      ${CMAKE_CUDA_COMPILER} -std=c++17 -arch=${architecture} -Werror=all-warnings
      -Xcompiler=-Wall,-Wextra,-Werror -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/kernels -c
      ${CMAKE_CURRENT_SOURCE_DIR}/every_variant.cu -o ${architecture}.o)
endforeach()
