// What explain says, against what the calls then launch on the emulator.
#include <gmock/gmock.h>

#include "tests/host/lazy_runtime.hpp"
#include "tests/kernels/simt.hpp"
// The emulator's CUDA comes first.
#include "redtune/explain.cuh"

namespace redtune::test {
namespace {

using ::testing::HasSubstr;

constexpr TunedRow sum_row(const char* origin, Layout layout, Range rows, Range columns, Config config,
                           u64 longest = 0, Memory memory = Memory::device, bool batch = false) {
  return {"Emulator", layout, "sum",  Type::f32, rows, columns,        config,
          1,          origin, memory, batch,     0,    Alignment::any, longest};
}

struct Table {
  static constexpr TunedRow rows[] = {
      sum_row("old", Layout::segments, {1, 5000}, {1, 50000}, {Variant::segments_lanes, {1, 32}}),
      sum_row("short", Layout::segments, {1, 5000}, {1, 50000}, {Variant::segments_lanes, {2, 32}}, 15),
      sum_row("any", Layout::segments, {1, 5000}, {1, 50000},
              {Variant::segments_vectors, {96}, Grid::blocks(3), 2048}, any_length),
      sum_row("huge block", Layout::whole, {1, 1}, {100, 200}, {Variant::tagged, {2048}}),
      sum_row("host", Layout::whole, {1, 1}, {100, 200}, {Variant::tagged, {96}, Grid::cover(), 0, 3, 4096},
              0, Memory::pageable),
      sum_row("batch", Layout::whole, {2, 2}, {100, 200}, {Variant::tagged, {160}}, 0, Memory::device, true),
  };
};

class Explain : public ::testing::Test {
 protected:
  auto four_each(u64 count, u64 longest) {
    offsets.clear();
    for (u64 i = 0; i <= count; ++i) offsets.push_back(static_cast<int>(4 * i));
    return segments(ones.data(), 4 * count, offsets.data(), count, longest);
  }

  void expect_launched(cudaError_t status) const {
    ASSERT_EQ(status, cudaSuccess);
    ASSERT_EQ(cudaStreamSynchronize(nullptr), cudaSuccess);
    const Dim3 block = LazyRuntime::launches.back().block;
    EXPECT_EQ(std::pair(block.x, block.y), std::pair(choice.config.block.x, choice.config.block.y))
        << choice.text;
  }

  template <class In>
  std::string text_of(const In& input) {
    LazyRuntime::expect<Sum>();
    EXPECT_EQ(explain<Table>(Sum{}, input, choice), cudaSuccess);
    expect_launched(reduce<Table>(Sum{}, input, sums.data(), workspace));
    return choice.text;
  }

  std::vector<float> ones = std::vector<float>(30000, 1);
  std::vector<float> sums = std::vector<float>(6000);
  std::vector<int> offsets;
  Workspace workspace;
  Choice choice;
};

TEST_F(Explain, NamesTheRowThatAPromiseSelects) {
  EXPECT_EQ(text_of(four_each(3000, 15)), "segments_lanes block 2x32 grid cover, from row 2 (short)");
  EXPECT_EQ(choice.row->longest_segment, 15);
  EXPECT_EQ(text_of(four_each(3000, 0)), "segments_vectors block 96 grid 3 smem 2048, from row 3 (any)");
  EXPECT_THAT(text_of(four_each(3000, 9000)), HasSubstr("from row 3"));
  EXPECT_EQ(text_of(four_each(3000, 16)),
            "segments_lanes block 1x128 grid cover, the default\n"
            "row 3 (any) is for any lengths, and the default makes use of the promise\n"
            "row 1 (old) does not say which segment lengths suit it; tune it again\n"
            "row 2 (short) needs a promise that no segment is longer than 15, and the call promises 16");
  EXPECT_EQ(choice.row, nullptr);
}

TEST_F(Explain, SaysWhyNoRowWasTaken) {
  EXPECT_THAT(text_of(four_each(5001, 0)), HasSubstr("row 3 (any) is for 1 to 5000 segments, not 5001"));
  EXPECT_THAT(text_of(whole(ones.data(), 99)),
              HasSubstr("row 4 (huge block) is for 100 to 200 elements, not 99"));
  EXPECT_THAT(text_of(whole(ones.data(), 150)),
              HasSubstr("row 4 (huge block) cannot run: block 2048 has 2048 threads"));
  EXPECT_THAT((detail::absence_reason<Table, Layout::rows, Sum, float, detail::Entry::device>()),
              HasSubstr("in this layout"));
  EXPECT_EQ((detail::absence_reason<Table, Layout::whole, Max, float, detail::Entry::device>()),
            "the header has no row for max");
  ASSERT_EQ(explain(Sum{}, whole(ones.data(), 150), choice), cudaSuccess);
  EXPECT_THAT(choice.text, HasSubstr("names no header"));
  EXPECT_EQ(explain(Sum{}, whole<float>(nullptr, 150), choice), cudaErrorInvalidValue);
}

TEST_F(Explain, HostData) {
  LazyRuntime::expect<Unfinished<Sum, float>>();
  const auto input = whole(ones.data(), 150);
  ASSERT_EQ(explain_from_host<Table>(Sum{}, input, choice, {2}), cudaSuccess);
  EXPECT_EQ(choice.text, "tagged block 96 grid cover streams 2 chunk 4096, from row 5 (host)");
  expect_launched(reduce_from_host<Table>(Sum{}, input, sums.data(), workspace, {2}));
  ASSERT_EQ(explain_from_host<Table>(Sum{}, four_each(3000, 4), choice), cudaSuccess);
  EXPECT_EQ(choice.config.variant, Variant::segments_lanes);
  EXPECT_THAT(choice.text, HasSubstr("see --memory"));
  expect_launched(reduce_from_host<Table>(Sum{}, four_each(3000, 4), sums.data(), workspace));
}

TEST_F(Explain, ABatchOfUnevenArraysMissesARowTunedOnEvenOnes) {
  LazyRuntime::expect<Batched<Sum>>();
  for (const auto& [shortest, words] :
       {std::pair(120, "from row 6 (batch)"), {0, "in the mean array, not 75"}}) {
    const Input<Layout::whole, float> arrays[] = {whole(ones.data(), 150), whole(ones.data(), shortest)};
    ASSERT_EQ(explain_batch<Table>(Sum{}, arrays, 2, choice), cudaSuccess);
    EXPECT_THAT(choice.text, HasSubstr(words));
    expect_launched(reduce_batch<Table>(Sum{}, arrays, 2, sums.data(), workspace));
  }
}

TEST_F(Explain, ABrokenPromiseLeavesTheValuesRight) {
  const auto input = four_each(3000, 4);
  std::fill(offsets.begin() + 1, offsets.end() - 1, 11000);
  EXPECT_THAT(text_of(input), HasSubstr("segments_lanes"));
  EXPECT_EQ(std::tuple(sums[0], sums[1], sums[2999]), std::tuple(11000, 0, 1000));
}

}  // namespace
}  // namespace redtune::test
