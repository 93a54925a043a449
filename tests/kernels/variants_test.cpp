// Every variant that the emulator can run, on random shapes, values and configs.
#include "tests/kernels/instances.hpp"

namespace redtune::test {
namespace {

template <Variant V>
void expect_variant_right() {
  constexpr VariantInfo variant = info(V);
  if constexpr (variant.finish == Finish::cooperative || variant.finish == Finish::cluster) {
    GTEST_SKIP() << "its blocks run at the same time, which takes a GPU";
  } else if constexpr (reads_tensors(variant.load)) {  // sanitized/ has more.
    expect_right_on_pairs<V, 1>(20);
  } else if constexpr (V == Variant::atomic_element) {  // Only states that one atomic can hold.
    expect_right<V, Sum, double>(20);
    expect_right<V, Count, std::int8_t>(20);
    expect_right<V, MinMax, __half>(20);
  } else {
    constexpr bool is_default_somewhere = is_default(V, Layout::whole) || is_default(V, Layout::rows) ||
                                          is_default(V, Layout::columns) || is_default(V, Layout::segments);
    constexpr bool has_own_code =
        V == Variant::atomic_block || V == Variant::columns_unaligned || V == Variant::segments_words;
    expect_right_on_pairs<V, is_default_somewhere || has_own_code ? 12 : 2>(20);
  }
}

#define REDTUNE_ROW(name, ...) \
  TEST(EmulatedVariant, name) { expect_variant_right<Variant::name>(); }
REDTUNE_VARIANTS(REDTUNE_ROW)
#undef REDTUNE_ROW

}  // namespace
}  // namespace redtune::test
