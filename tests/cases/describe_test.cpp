// What redtune learns from a case's declarations, and what it says to a mistake in them.
#include <random>

#include "harness/compile/case_build.hpp"
#include "tests/cases/emulated_cases.hpp"

namespace redtune::test {
namespace {

// A sum of one input into `results(c)` outputs, after `more`.
CaseBody sum_with(const CaseBody& more, const std::function<u64(Case&)>& results = [](Case&) { return 1; }) {
  return [=](Case& c) {
    const auto in = c.input<__half>(c.n);
    c.expect(c.output<float>(results(c)), Sum{}, in);
    more(c);
    c.launch([] {});
  };
}

const CaseBody nothing = [](Case&) {};

TEST(Describe, TheOutputsSizeGivesTheLayout) {
  const KernelSpec whole = EmulatedCase(sum_with(nothing)).spec();
  EXPECT_EQ(std::tuple(whole.op, whole.type, whole.layout), std::tuple("sum", Type::f16, Layout::whole));
  EXPECT_TRUE(whole.is_reduction() && !takes_rows(whole) && !whole.as_case.value().has_conditions);
  EXPECT_EQ(EmulatedCase(sum_with(nothing, [](Case& c) { return c.rows; })).spec().layout, Layout::rows);
  EXPECT_EQ(EmulatedCase(sum_with(nothing, [](Case& c) { return c.columns; })).spec().layout,
            Layout::columns);
  EXPECT_FALSE(EmulatedCase(sum_with([](Case& c) { c.input<int>(1); })).spec().is_reduction());
}

TEST(Describe, AxesAndTheCurrentLaunch) {
  const KernelSpec spec = EmulatedCase(sum_with([](Case& c) {
                            c.axis("block", {64, 128, 64}, 128);
                            c.constant<1, -2>("step", -2);
                            c.macro("ITEMS", {1, 4}, 4);
                          })).spec();
  EXPECT_THAT(spec.swept.at("block"), testing::ElementsAre("64", "128"));
  EXPECT_EQ(spec.current.value().parameters, "ITEMS=4 block=128 step=-2");
  EXPECT_FALSE(spec.as_case.value().has_conditions);
  EXPECT_EQ(plan_kernel(spec, {.parameters = "ITEMS=1 block=64 step=1"}, {}, sm_90).passes.at(0).definitions,
            "ITEMS=1");
  EXPECT_FALSE(EmulatedCase(sum_with([](Case& c) { c.axis("block", {64, 128}); })).spec().current);
}

TEST(Describe, ARequirementBehindAnIfIsSeen) {
  const auto has_conditions = [](const CaseBody& more) {
    return EmulatedCase(sum_with(more)).spec().as_case.value().has_conditions;
  };
  EXPECT_TRUE(has_conditions([](Case& c) {
    if (c.axis("kernel", {1, 2}) == 2) c.require(c.n % 4 == 0);
  }));
  EXPECT_TRUE(has_conditions([](Case& c) {
    if (c.n > 1 << 30) c.require(false);
  }));
}

TEST(Describe, NamesEachMistake) {
  for (const auto& [more, complaint] : std::vector<std::pair<CaseBody, std::string>>{
           {[](Case& c) { c.output<float>(1); }, "buffer 3: it is an output with no c.expect"},
           {[](Case& c) { c.input<std::array<float, 3>>(1); }, "give it values with from()"},
           {[](Case& c) { c.launch([] {}); }, "calls c.launch 2 times"},
           {[](Case& c) { c.axis("a b", {1}); }, "\"a b\" is not named as"},
           {[](Case& c) { c.axis("a", {}); }, "needs at least one value"},
           {[](Case& c) { c.axis("a", {1, 2}, 3); }, "is now 3, which is not among its values"},
           {[](Case& c) { c.axis("a", {c.axis("a", {1})}); }, "the axis a twice"},
           {[](Case& c) { c.axis("a", {static_cast<int>(c.rows)}); }, "changes with the shape"},
           {[](Case& c) { c.input<float>(1).at(0); }, "only inside expect() or from()"},
           {[](Case& c) { c.scratch<float>(1).within(0, 1); }, "are for inputs"},
           {[](Case& c) { c.scratch(c.rows - 97); }, "which no GPU holds"},
           {[](Case& c) { c.max_error(0); }, "must be above 0"},
           {[](Case& c) { c.expect(c.input<float>(1), [](double*) {}); }, "buffer 3, which is no output"},
           {[](Case& c) { c.expect(c.output<float>(5), Sum{}, c.input<float>(c.n)); },
            "1, 96 or 4096 results"},
           {[](Case& c) { c.expect(c.output<int>(1), Mean{}, c.input<int>(c.n)); }, "mean is a float"}}) {
    EXPECT_THAT(complaint_of([&] { std::ignore = EmulatedCase(sum_with(more)).spec(); }),
                HasSubstr(complaint));
  }
}

TEST(Describe, BuffersMayChangeOnlyTheirSizes) {
  EXPECT_THAT(complaint_of([] {
                check_case(sum_with([](Case& c) {
                  if (c.n == 1) c.scratch(1);
                }));
              }),
              HasSubstr("on 1x1 elements it has other buffers"));
}

TEST(Placement, BuffersAreAlignedAndNeverMeet) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 200; ++round) {
    Declaration declared;
    for (u64 count = 1 + random() % 6; count > 0; --count)
      declared.buffers.push_back({{static_cast<BufferUse>(random() % 5), Type::other,
                                   static_cast<u32>(1 + random() % 12), 1, random() % 999}});
    const Placement placement(declared, 512);
    std::vector<char> memory(round_up(placement.input_bytes(), 256) + placement.scratch_bytes());
    const std::vector<char*> addresses =
        placement.addresses(memory.data(), memory.data() + round_up(placement.input_bytes(), 256));
    for (size_t i = 0; i < addresses.size(); ++i) {
      const u64 guard = declared.buffers[i].use == BufferUse::input ? 0 : zone_guard_bytes;
      const std::span taken(addresses[i] - guard, declared.buffers[i].bytes() + 2 * guard);
      ASSERT_EQ((addresses[i] - memory.data()) % 256, 0);
      ASSERT_LE(taken.data() + taken.size(), memory.data() + memory.size());
      ASSERT_FALSE(std::ranges::contains(taken, 1));
      std::ranges::fill(taken, 1);
    }
  }
}

TEST(NvccFlags, ComeFromCommentsHoweverTheyAreSpaced) {
  EXPECT_THAT(
      nvcc_flags_in(
          "// nvcc: -O3  \"-I../my folder\"\n  //NVCC :-lcublas\n// nvcc takes: this\nint nvcc: 1;\n"),
      testing::ElementsAre("-O3", "-I../my folder", "-lcublas"));
}

}  // namespace
}  // namespace redtune::test
