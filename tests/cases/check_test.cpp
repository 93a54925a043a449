// The check on right cases, and on each with one mistake. Where the mistake needs no threads, the launch is a
// loop.
#include <numeric>
#include <random>

#include "tests/cases/emulated_cases.hpp"

namespace redtune::test {
namespace {

using tuner::Cause;

// A block for each row, with a tree in shared memory.
CaseBody tree_dot(const std::vector<int>& blocks, bool sets_every_slot = true) {
  return [=](Case& c) {
    const auto a = c.input<__half>(c.rows, c.columns);
    const auto b = c.input<float>(c.columns);
    const auto out = c.output<float>(c.rows);
    const u32 block = c.axis("block", blocks);
    c.require(c.rows <= 7);
    c.expect(out, Sum{}, map([](double x, double y) { return x * y; }, a, b));
    c.launch([&] {
      emulate({.grid = {static_cast<u32>(c.rows)}, .block = {block}, .shared_bytes = 4 * block}, [&] {
        float sum = 0;
        for (u64 i = threadIdx.x; i < c.columns; i += block)
          sum += static_cast<float>(a[blockIdx.x * c.columns + i]) * b[i];
        if (sets_every_slot || threadIdx.x < c.columns) slots[threadIdx.x] = sum;
        for (u32 gap = block / 2; gap > 0; gap /= 2) {
          __syncthreads();
          if (threadIdx.x < gap) slots[threadIdx.x] += slots[threadIdx.x + gap];
        }
        if (threadIdx.x == 0) out[blockIdx.x] = slots[0];
      });
    });
  };
}

TEST(Cases, AMapOfABroadcastInput) { expect_passes(check_case(tree_dot({32}))); }

TEST(Cases, UnsetSharedMemory) {
  expect_diagnosis(check_case(tree_dot({32}, false)), Cause::unset_shared, "block=32");
}

TEST(Cases, AnAxisNamedBlockGetsItsConstraint) {
  const Checked checked = check_case(tree_dot({32, 48}));
  EXPECT_THAT(checked.text,
              testing::AllOf(HasSubstr("right only when"), HasSubstr("block"), HasSubstr("c.require")));
}

enum class Slip { none, no_maximum, skips_last, half_sum, past_end, writes_input, last_row, refused };

template <class Out>
CaseBody softmax(Slip slip) {
  return [=](Case& c) {
    const auto in = c.input<float>(c.rows, c.columns);
    const auto out = c.output<Out>(c.rows, c.columns);
    c.expect(out, [&](double* expected) {
      for (u64 row = 0; row < c.rows; ++row, expected += c.columns) {
        double sum = 0;
        for (u64 i = 0; i < c.columns; ++i) sum += expected[i] = std::exp(in.at(row, i));
        for (u64 i = 0; i < c.columns; ++i) expected[i] /= sum;
      }
    });
    c.launch([&](cudaStream_t) {
      for (u64 row = 0; row < c.rows - (slip == Slip::last_row && c.rows > 1 ? 1 : 0); ++row) {
        const std::span x(in + row * c.columns, c.columns);
        const float highest = slip == Slip::no_maximum ? 0 : std::ranges::max(x);
        float sum = 0;
        for (const float element :
             x.first(x.size() - (slip == Slip::skips_last && x.size() > 1200 ? 1 : 0))) {
          sum += std::exp(element - highest);
          if (slip == Slip::half_sum) sum = __half(sum);
        }
        for (u64 i = 0; i < x.size(); ++i) out[row * c.columns + i] = Out(std::exp(x[i] - highest) / sum);
      }
      if (slip == Slip::past_end) out[c.n] = Out(1.0F);
      if (slip == Slip::writes_input) in[0] = 77;
      return slip == Slip::refused ? cudaErrorInvalidConfiguration : cudaSuccess;
    });
  };
}

TEST(Cases, AHostFunctionPassesRightlyRoundedResults) {
  const Checked checked = check_case(softmax<float>(Slip::none));
  expect_passes(checked);
  EXPECT_THAT(checked.text,
              testing::AllOf(HasSubstr("roundoffs of its output"), HasSubstr("the same in every run")));
  expect_passes(check_case(softmax<__nv_bfloat16>(Slip::none)));
}

TEST(Cases, AHostFunctionFindsEachSlip) {
  for (const auto& [slip, cause, words] : std::vector<std::tuple<Slip, Cause, std::string>>{
           {Slip::no_maximum, Cause::narrow_range, "subtract the maximum"},
           {Slip::skips_last, Cause::wrong_value, "not those that the case expects"},
           {Slip::half_sum, Cause::wrong_value, "got "},
           {Slip::past_end, Cause::guard_zone, "4 bytes past its output"},
           {Slip::writes_input, Cause::guard_zone, "call it input_output"},
           {Slip::last_row, Cause::never_written, "for row 1, column 0"},
           {Slip::refused, Cause::launch_failed, "invalid configuration"}}) {
    SCOPED_TRACE(words);
    expect_diagnosis(check_case(softmax<float>(slip)), cause, words);
  }
}

// Passes its partials through scratch, and leaves out what is past the last multiple of `width`.
template <class Total>
CaseBody two_pass_sum(u64 width, bool declared) {
  return [=](Case& c) {
    const auto in = c.input<float>(c.n);
    const auto out = c.output<float>(1);
    const int parts = c.axis("parts", {1, 3}, 3);
    const auto partials = c.scratch<Total>(parts);
    if (declared) c.require(c.n % width == 0);
    c.expect(out, Sum{}, in);
    c.launch([&] {
      std::fill_n(partials.data(), parts, Total());
      for (u64 i = 0; i < c.n / width * width; ++i) partials[i % parts] = Total(partials[i % parts] + in[i]);
      out[0] = static_cast<float>(std::accumulate(partials.data(), partials.data() + parts, Total()));
    });
  };
}

TEST(Cases, APlainReductionGetsTheSpecsDataAndDiagnoses) {
  expect_passes(check_case(two_pass_sum<float>(1, false)));
  expect_diagnosis(check_case(two_pass_sum<int>(1, false)), Cause::lost_precision, "loses bits");
  expect_diagnosis(check_case(two_pass_sum<float>(4, false)), Cause::miscounted,
                   "right only when n % 4 == 0");
}

TEST(Cases, ARefusedSizeGivesWayToTheNext) {
  const Checked checked = check_case(two_pass_sum<float>(32, true));
  expect_passes(checked);
  EXPECT_THAT(checked.text, testing::Not(HasSubstr("left out")));
}

struct Weighted {
  float weight;
  int column;
};

// Normalises each row in place, and gives two statistics.
CaseBody several_outputs(float error_in_last) {
  return [=](Case& c) {
    const auto x = c.input_output<float>(c.rows, c.columns);
    const auto picks = c.input<Weighted>(c.rows).from([&](u64, double random) {
      return Weighted{0.5F, static_cast<int>(random * static_cast<double>(c.columns))};
    });
    const auto mask = c.input<bool>(c.columns);
    const auto picked = c.output<float>(c.rows);
    const auto kept = c.output<int>(1);
    const auto work = [&](const float* from, const Weighted* pick, float* centred, float* chosen) {
      for (u64 row = 0; row < c.rows; ++row) {
        const float* first = from + row * c.columns;
        const float mean = std::accumulate(first, first + c.columns, 0.0F) / static_cast<float>(c.columns);
        chosen[row] = pick[row].weight * first[pick[row].column];
        for (u64 i = 0; i < c.columns; ++i) centred[row * c.columns + i] = first[i] - mean;
      }
    };
    c.expect(std::tuple(x, picked),
             [&](float* centred, float* chosen) { work(x.host(), picks.host(), centred, chosen); });
    c.expect(kept, Count{}, mask);
    c.launch([&] {
      work(x, picks, x, picked);
      picked[c.rows - 1] += error_in_last;
      kept[0] = static_cast<int>(std::count(mask.data(), mask.data() + c.columns, true));
    });
  };
}

TEST(Cases, SeveralOutputsStructsAndAnInputThatIsOverwritten) {
  expect_passes(check_case(several_outputs(0)));
  expect_diagnosis(check_case(several_outputs(0.01F)), Cause::wrong_value, "in buffer 4");
}

CaseBody counted(bool resets) {
  return [=](Case& c) {
    const auto in = c.input<int>(c.n);
    const auto out = c.output<int>(1);
    const auto launches = c.zeroed<int>(1);
    c.expect(out, Max{}, in);
    c.launch([&] {
      if (launches[0]++ == 0) out[0] = *std::max_element(in.data(), in.data() + c.n);
      if (resets) launches[0] = 0;
    });
  };
}

TEST(Cases, ZeroedScratchMustBeLeftReady) {
  expect_passes(check_case(counted(true)));
  expect_diagnosis(check_case(counted(false)), Cause::stale_state, "second launch");
}

CaseBody largest_gap(std::optional<Behaviour> required) {
  return [=](Case& c) {
    const auto a = c.input<float>(c.rows, c.columns);
    const auto b = c.input<float>(c.rows, c.columns).within(-1, 1);
    const auto out = c.output<float>(c.columns);
    if (required) c.require(*required);
    c.expect(out, Max{}, map([](double x, double y) { return std::abs(x - y); }, a, b));
    c.launch([&] {
      std::fill_n(out.data(), c.columns, 0.0F);
      for (u64 i = 0; i < c.n; ++i) out[i % c.columns] = std::fmax(out[i % c.columns], std::abs(a[i] - b[i]));
    });
  };
}

TEST(Cases, ANanIsReportedAndFailsOnlyIfRequired) {
  const Checked checked = check_case(largest_gap({}));
  expect_passes(checked);
  EXPECT_THAT(checked.text, HasSubstr("gives a number"));
  expect_diagnosis(check_case(largest_gap(Behaviour::nan)), Cause::unmet_requirement, "NaN");
}

// Adds in a random order, which for each seed is as right as any other.
TEST(Cases, NoOrderOfAddingFails) {
  for (u32 seed = 0; seed < 3; ++seed) {
    expect_passes(check_case([=](Case& c) {
      const auto a = c.input<float>(c.n);
      const auto b = c.input<float>(c.n);
      const auto out = c.output<float>(1);
      c.expect(out, [&](double* dot) { *dot = std::inner_product(a.host(), a.host() + c.n, b.host(), 0.0); });
      c.launch([&] {
        std::vector<float> terms(c.n);
        std::transform(a.data(), a.data() + c.n, b.data(), terms.begin(), std::multiplies());
        std::ranges::shuffle(terms, std::minstd_rand(seed + 1));
        if (seed == 0)
          std::ranges::sort(terms, std::greater(), [](float term) { return std::isnan(term) ? 0 : term; });
        out[0] = std::accumulate(terms.begin(), terms.end(), 0.0F);
      });
    }));
  }
}

TEST(Cases, TheUsersFileGoesToTheLeadingInput) {
  const Folder folder;
  const std::vector<float> elements = {1, 2, 12345};
  const std::string file = folder.write("x.raw", {reinterpret_cast<const char*>(elements.data()), 12});
  EmulatedCase doubling([](Case& c) {
    const auto in = c.input<float>(c.n);
    const auto out = c.output<float>(c.n);
    c.expect(out, [&](float* twice) {
      std::transform(in.host(), in.host() + c.n, twice, [](float x) { return 2 * x; });
    });
    c.launch([&] {
      std::transform(in.data(), in.data() + c.n, out.data(), [](float x) { return x == 12345 ? 0 : 2 * x; });
    });
  });
  EXPECT_THAT(doubling.check({.most_elements = 100, .input_file = file, .file_extent = {1, 3, 3}}).text,
              HasSubstr("got 0, expected 24690 for element 2, on the input file"));
}

}  // namespace
}  // namespace redtune::test
