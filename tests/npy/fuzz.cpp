// A libFuzzer target for the .npy reader. From the repository's root:
//
//   clang++-22 -std=c++23 -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -I. -Ikernels
//       tests/npy/fuzz.cpp harness/npy*.cpp -lfmt -o build/npy_fuzz
//   python3 tests/npy/write_samples.py build/corpus && build/npy_fuzz -max_total_time=60 build/corpus
#include <cstdint>
#include <cstdlib>

#include "runtime/errors.hpp"
#include "tests/npy/round_trip.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  try {
    if (!redtune::harness::survives_rewriting(
            redtune::view_array({reinterpret_cast<const char*>(data), size})))
      std::abort();
  } catch (const redtune::InputError&) {
    return 0;
  }
  return 0;
}
