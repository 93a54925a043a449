// Inputs that GPU reductions have got wrong, and outside data with certified answers.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <numeric>

#include "redtune/operators.hpp"
#include "redtune/traits.hpp"
#include "runtime/files/npy.hpp"
#include "tests/library/gpu.hpp"

namespace redtune::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::FloatEq;
using testing::FloatNear;
using testing::IsEmpty;
using testing::IsNan;

template <class T>
std::span<const std::byte> bytes_of(const std::vector<T>& values) {
  return std::as_bytes(std::span(values));
}

template <class T>
struct Array : DeviceBytes {
  Array(u64 count, T value) : DeviceBytes(count * sizeof(T)) { fill(bytes_of(std::vector<T>(1, value))); }
  explicit Array(const std::vector<T>& values) : DeviceBytes(values.size() * sizeof(T)) {
    write(bytes_of(values));
  }
};

class KnownAnswer : public GpuTest {
 protected:
  // For segments, one that holds all `columns` elements.
  template <class Op, class T>
  auto results(const Array<T>& input, Layout layout, u64 rows, u64 columns,
               Tuning tuning = Tuning::defaults) {
    const Subject& subject = subject_of(Op::name, type_of<T>());
    const Problem problem{layout, rows, columns, columns, 8, 0, subject.traits};
    const Array offsets(std::vector<u64>{0, columns});
    const DeviceBytes output(written_bytes(problem));
    output.write(Bytes(output.size(), std::byte{0x7b}));
    const Buffers buffers{input.data(), offsets.data(), output.data()};
    check(find_call(subject, tuning)(problem, buffers, workspace, nullptr));
    std::vector<Result<Op, T>> found(output_count(problem));
    std::ranges::copy(output.read(), std::as_writable_bytes(std::span(found)).begin());
    return found;
  }

  // The result as a whole array, as one row, as one column and as one segment.
  template <class Op, class T>
  auto in_each_layout(const Array<T>& input, Tuning tuning = Tuning::defaults) {
    const u64 count = input.size() / sizeof(T);
    std::vector<Result<Op, T>> found;
    for (const Layout layout : all_layouts) {
      const bool tall = layout == Layout::columns;
      found.push_back(results<Op>(input, layout, tall ? count : 1, tall ? 1 : count, tuning).at(0));
    }
    return found;
  }
};

class HugeKnownAnswer : public KnownAnswer {
 protected:
  static bool fits(u64 bytes) {
    size_t free = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    return bytes + (u64{1} << 28) < free;
  }
};

TEST_F(HugeKnownAnswer, AnIndexNeedsMoreThan31Bits) {
  constexpr u64 count = u64{1} << 32;
  if (!fits(count * sizeof(float))) GTEST_SKIP() << "needs 16 GiB on the GPU";
  const Array<float> input(count, 0);
  input.write(bytes_of(std::vector{1.0F}), input.size() - sizeof(float));
  EXPECT_THAT(in_each_layout<ArgMax>(input), Each(FieldsAre(1, 4294967295)));
}

TEST_F(HugeKnownAnswer, AStrideDoesNotOverflow) {
  for (const u64 count : {u64{2147483647}, u64{4294967299}}) {
    if (!fits(count)) GTEST_SKIP() << "needs " << count << " bytes on the GPU";
    EXPECT_THAT(in_each_layout<Sum>(Array<std::uint8_t>(count, 1)), Each(count));
  }
}

TEST_F(HugeKnownAnswer, AFloatSumDoesNotStall) {
  constexpr u64 count = 1000000000;
  if (!fits(count * sizeof(float))) GTEST_SKIP() << "needs 4 GB on the GPU";
  EXPECT_THAT(in_each_layout<Sum>(Array<float>(count, 1)), Each(FloatNear(1e9F, 64 * 0x1p-24F * 1e9F)));
}

TEST_F(HugeKnownAnswer, AMeanOutlastsA64BitTotal) {
  constexpr u64 count = (u64{1} << 32) + (1 << 20);
  if (!fits(count * sizeof(u32))) GTEST_SKIP() << "needs 17 GiB on the GPU";
  EXPECT_THAT(in_each_layout<Mean>(Array<u32>(count, 4294967295)), Each(testing::DoubleEq(4294967295)));
}

TEST_F(HugeKnownAnswer, ATieIsNoRace) {
  const Array<int> twos(20000000, 2);
  for (int run = 0; run < 10; ++run) EXPECT_THAT(in_each_layout<ArgMax>(twos), Each(FieldsAre(2, 0)));
}

TEST_F(KnownAnswer, AccumulatorsAreWide) {
  std::vector<__half> halves(4, __float2half(32000));
  halves.resize(8, __float2half(-32000));
  EXPECT_THAT(in_each_layout<Sum>(Array(halves)), Each(0.0F));
  std::vector<std::uint8_t> bytes(256);
  std::iota(bytes.begin(), bytes.end(), 0);
  EXPECT_THAT(in_each_layout<Sum>(Array(bytes)), Each(32640U));
  EXPECT_THAT(in_each_layout<Sum>(Array<int>(4, 1 << 30)), Each(4294967296));
}

TEST_F(KnownAnswer, NanWins) {
  const Array input(std::vector<float>{3, NAN, 1, 5});
  EXPECT_THAT(in_each_layout<Max>(input), Each(IsNan()));
  EXPECT_THAT(in_each_layout<ArgMax>(input), Each(FieldsAre(IsNan(), 1)));
  EXPECT_THAT(in_each_layout<ArgMin>(input), Each(FieldsAre(IsNan(), 1)));
}

TEST_F(KnownAnswer, MinusInfinityCanBeTheMaximum) {
  const Array<float> input(2, -INFINITY);
  EXPECT_THAT(in_each_layout<Max>(input), Each(-INFINITY));
  EXPECT_THAT(in_each_layout<ArgMax>(input), Each(FieldsAre(-INFINITY, 0)));
}

TEST_F(KnownAnswer, TheTwoZerosTie) {
  for (const float first : {-0.0F, 0.0F}) {
    EXPECT_THAT(in_each_layout<ArgMax>(Array(std::vector{first, -first})), Each(FieldsAre(0, 0)));
  }
}

TEST_F(KnownAnswer, EmptyShapes) {
  const Array nothing(std::vector<float>{});
  EXPECT_THAT(results<Max>(nothing, Layout::columns, 10, 0), IsEmpty());
  EXPECT_EQ(results<Sum>(nothing, Layout::rows, 10, 0), std::vector(10, 0.0F));
  EXPECT_THAT(in_each_layout<Max>(nothing), Each(-INFINITY));
  EXPECT_THAT(in_each_layout<ArgMin>(nothing), Each(FieldsAre(INFINITY, -1)));
  EXPECT_THAT(in_each_layout<Var>(Array(std::vector<double>{})), Each(IsNan()));
}

TEST_F(KnownAnswer, MisalignedRows) {
  const Array<float> ones(6, 1);
  const auto root = FloatEq(std::sqrt(3.0F));
  EXPECT_THAT(results<Norm>(ones, Layout::rows, 2, 3), ElementsAre(root, root));
  EXPECT_THAT(results<Norm>(ones, Layout::columns, 3, 2), ElementsAre(root, root));
}

TEST_F(KnownAnswer, ABlockOfThreeThreads) {
  EXPECT_THAT(in_each_layout<ArgMax>(Array(std::vector<float>{0, 0, 1}), Tuning::table),
              Each(FieldsAre(1, 2)));
}

TEST_F(KnownAnswer, VarianceOfTimestamps) {
  EXPECT_THAT(in_each_layout<Var>(Array(std::vector{1.5778368e18, 1.6093728e18})),
              Each(DoubleNear(2.48629824e32, 2.48629824e32 * 1e-13)));
}

auto near(double exact, double relative) { return Each(DoubleNear(exact, std::abs(exact) * relative)); }

TEST_F(KnownAnswer, NormsWhoseSquaresDoNotFit) {
  EXPECT_THAT(in_each_layout<Norm>(Array(std::vector{3e200, 4e200})), near(5e200, 1e-15));
  EXPECT_THAT(in_each_layout<Norm>(Array(std::vector{3e-170, 4e-170})), near(5e-170, 1e-15));
}

TEST_F(KnownAnswer, MeansWhoseSumsDoNotFit) {
  EXPECT_THAT(in_each_layout<Mean>(Array(2, 2e38F)), Each(2e38F));
  EXPECT_THAT(in_each_layout<Mean>(Array(2, 1e308)), Each(1e308));
  std::vector<float> masked(512, 1);
  masked[7] = masked[300] = std::numeric_limits<float>::lowest();
  EXPECT_THAT(in_each_layout<Mean>(Array(masked)), Each(FloatEq(masked[7] / 256)));
}

TEST_F(KnownAnswer, VariancesFarFromZeroOrOfHugeValues) {
  std::vector<double> huge;
  std::vector<double> offset;
  std::vector<i64> timestamps;
  for (int i = 0; i < 700000; ++i) {
    huge.push_back(i % 2 == 0 ? 1e152 : -1e152);
    offset.push_back(1e12 + i * 3 % 7);
    timestamps.push_back(1700000000000000000 + i % 100);
  }
  EXPECT_THAT(in_each_layout<Var>(Array(huge)), near(1e304, 0x1p-40));
  EXPECT_THAT(in_each_layout<Var>(Array(offset)), near(4, 0x1p-40));
  EXPECT_THAT(in_each_layout<Var>(Array(timestamps)), near(833.25, 0x1p-40));
}

TEST_F(KnownAnswer, VarianceSurvivesAnOutlierForAPivot) {
  for (const u64 count : {33, 63, 4000, 1 << 20}) {
    std::vector<double> values(count, 0.1);
    values[0] = 1e6;
    const auto n = static_cast<double>(count);
    const double exact = (1e6 - 0.1) * (1e6 - 0.1) * (n - 1) / (n * n);
    EXPECT_THAT(in_each_layout<Var>(Array(values)), Each(DoubleNear(exact, exact * 0x1p-40))) << count;
    EXPECT_THAT(in_each_layout<Var>(Array(count, 1e300)), Each(0.0)) << count;
  }
}

TEST_F(KnownAnswer, SegmentSumsHaveTheSameBitsEveryRun) {
  const Case shape = exact_sum(random, Layout::segments, 300, 300000);
  const DeviceCase test(random_case(random, shape.subject, shape.problem, Values::wide));
  test.enqueue(workspace);
  ASSERT_EQ(test.fault(), "");
  const Bytes first = test.output();
  for (int run = 1; run < 100; ++run) {
    test.enqueue(workspace);
    ASSERT_TRUE(test.output() == first) << "run " << run;
  }
}

TEST_F(KnownAnswer, FirstPrograms) {
  const Array<int> ones(64, 1);
  EXPECT_THAT(results<Sum>(ones, Layout::whole, 8, 8), ElementsAre(64));
  EXPECT_THAT(in_each_layout<Sum>(ones), Each(64));
  std::vector<double> counting(100);
  std::iota(counting.begin(), counting.end(), 1);
  EXPECT_THAT(in_each_layout<Sum>(Array(counting)), Each(5050));
}

class OutsideData : public KnownAnswer {
 protected:
  void SetUp() override {
    const char* found = std::getenv("REDTUNE_TEST_DATA");
    if (found == nullptr) GTEST_SKIP() << "REDTUNE_TEST_DATA names no folder";
    folder = found;
    KnownAnswer::SetUp();
  }

  std::string folder;
};

// NIST's Statistical Reference Datasets. The certified deviation divides by n - 1, and holds for the decimal
// data, which doubles only approach.
TEST_F(OutsideData, NistMeansAndDeviations) {
  const struct {
    const char* name;
    double mean;
    double deviation;
    double tolerance;
  } sets[] = {{"Mavro", 2.001856, 0.000429123454003053, 5e-13},
              {"NumAcc1", 10000002, 1, 5e-13},
              {"NumAcc3", 1000000.2, 0.1, 5e-9},
              {"PiDigits", 4.5348, 2.86733906028871, 5e-13}};
  for (const auto& set : sets) {
    SCOPED_TRACE(set.name);
    const std::vector<double> values = read_doubles(folder + "/nist/" + set.name + ".npy");
    const Array input(values);
    EXPECT_THAT(in_each_layout<Mean>(input), Each(DoubleNear(set.mean, set.mean * 1e-14)));
    for (const double variance : in_each_layout<Var>(input)) {
      EXPECT_NEAR(std::sqrt(variance * values.size() / (values.size() - 1)) / set.deviation, 1,
                  set.tolerance);
    }
  }
}

TEST_F(OutsideData, RowsOfSparseMatrices) {
  for (const char* matrix : {"rajat01", "hangGlider_2", "G51", "Pd"}) {
    SCOPED_TRACE(matrix);
    const std::vector<i64> once = read_offsets(folder + "/row-offsets/" + matrix + ".npy");
    std::vector<u64> offsets{0};
    while (offsets.back() < 500000) {
      for (size_t i = 1; i < once.size(); ++i) offsets.push_back(offsets.back() + once[i] - once[i - 1]);
    }
    for (const Subject& subject : {subject_of("sum", Type::f32), subject_of("argmax", Type::i32)}) {
      const u64 elements = offsets.back();
      const DeviceCase test({subject,
                             {Layout::segments, offsets.size() - 1, elements, elements, 4, 0, subject.traits},
                             offsets,
                             Values::small_integers,
                             random_input(random, subject, Values::small_integers, elements)});
      test.enqueue(workspace);
      EXPECT_EQ(test.fault(), "");
    }
  }
}

}  // namespace
}  // namespace redtune::test
