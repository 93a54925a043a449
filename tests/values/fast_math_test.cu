// Built with --use_fast_math and -ffast-math, which this file's own arithmetic cannot trust either: so inputs
// and answers are given and compared as bits.

// As PyTorch builds its extensions.
// NOLINTBEGIN(*-reserved-identifier,*-identifier-naming,cert-dcl*)
#define __CUDA_NO_HALF_OPERATORS__
#define __CUDA_NO_HALF_CONVERSIONS__
#define __CUDA_NO_HALF2_OPERATORS__
#define __CUDA_NO_BFLOAT16_CONVERSIONS__
// NOLINTEND(*-reserved-identifier,*-identifier-naming,cert-dcl*)

#include <gtest/gtest.h>

#include <vector>

#include "redtune/host.cuh"

namespace redtune::test {
namespace {

constexpr u32 nan_bits = 0x7fc00000;

template <class T, class Bits>
std::vector<T> from_bits(const std::vector<Bits>& bits) {
  std::vector<T> values;
  values.reserve(bits.size());
  for (const Bits one : bits) values.push_back(bit_cast<T>(opaque(one)));
  return values;
}

template <class F>
i64 bits_of(F x) {
  return opaque(bit_cast<Either<sizeof(F) == 4, int, i64>>(x));
}

// The host's part alone, with a chunk for each element.
struct JoinedOnTheHost {
  static bool is_available() { return true; }

  template <class Op, class T>
  static Result<Op, T> reduce(Op op, const std::vector<T>& values) {
    using State = StateOf<Bound<Op, T>>;
    Result<Op, T> result{};
    const detail::HostOperator erased = detail::host_operator<T>(op);
    detail::Joiner joiner(erased, &result);
    for (u64 i = 0; i < values.size(); ++i) {
      detail::Bytes state(sizeof(State));
      {
        const detail::DefaultFloatEnvironment as_on_the_gpu;
        *reinterpret_cast<State*>(state.data()) =
            lift(bind_to<T>(op), opaque(values[i]), static_cast<i64>(i));
      }
      Chunk piece;
      piece.outputs = 1;
      piece.length = values.size();
      piece.opens = i == 0;
      piece.closes = i + 1 == values.size();
      joiner.add(i, piece, state);
    }
    return result;
  }
};

struct FromHostMemory {
  static bool is_available() {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess;
  }

  template <class Op, class T>
  static Result<Op, T> reduce(Op op, const std::vector<T>& values) {
    Result<Op, T> result{};
    Workspace workspace;
    EXPECT_EQ(reduce_from_host(op, whole(values.data(), values.size()), &result, workspace, {2, 256}),
              cudaSuccess);
    return result;
  }
};

template <class Way>
class FastMath : public testing::Test {
  void SetUp() override {
    if (!Way::is_available()) GTEST_SKIP() << "no GPU";
  }
};
using Ways = testing::Types<JoinedOnTheHost, FromHostMemory>;
TYPED_TEST_SUITE(FastMath, Ways);

TYPED_TEST(FastMath, KeepsANan) {
  for (const size_t place : {0, 500, 999}) {
    std::vector<u32> bits(1000, 0x3f800000);
    bits[place] = nan_bits;
    EXPECT_GT(bits_of(TypeParam::reduce(Max{}, from_bits<float>(bits))) & 0x7fffffff, 0x7f800000) << place;
    EXPECT_EQ(TypeParam::reduce(ArgMax{}, from_bits<float>(bits)).index, static_cast<i64>(place));
  }
}

TYPED_TEST(FastMath, KeepsAnInfinity) {
  std::vector<u32> bits(1000, 0xff800000);
  EXPECT_EQ(static_cast<u32>(bits_of(TypeParam::reduce(Max{}, from_bits<float>(bits)))), 0xff800000);
  EXPECT_EQ(static_cast<u32>(bits_of(TypeParam::reduce(Sum{}, from_bits<float>(bits)))), 0xff800000);
}

// Each chunk adds less than half a step of the total, so only compensation keeps any of them.
TYPED_TEST(FastMath, KeepsASumsErrorBound) {
  std::vector<float> values(1 << 17, 0x1p-7F);
  values[0] = 0x1p24F;
  EXPECT_LE(std::abs(bits_of(TypeParam::reduce(Sum{}, values)) - bits_of(0x1p24F + 1024)), 32);
}

TYPED_TEST(FastMath, KeepsDenormals) {
  std::vector<u32> bits(300, 1);
  bits[200] = 5;
  const auto values = from_bits<float>(bits);
  EXPECT_EQ(TypeParam::reduce(Count{}, values), 300U);
  EXPECT_EQ(TypeParam::reduce(ArgMax{}, values).index, 200);
  EXPECT_EQ(bits_of(TypeParam::reduce(Max{}, values)), 5);
  EXPECT_EQ(bits_of(TypeParam::reduce(Sum{}, values)), 304);
  EXPECT_EQ(bits_of(TypeParam::reduce(Norm{}, from_bits<double>(std::vector<u64>{3, 4}))), 5);
}

TYPED_TEST(FastMath, KeepsTheRangeOfMoments) {
  EXPECT_EQ(bits_of(TypeParam::reduce(Norm{}, std::vector{0x3p700, 0x4p700})), bits_of(0x5p700));
  std::vector<double> huge;
  std::vector<double> offset;
  for (int i = 0; i < 1000; ++i) {
    huge.push_back(i % 2 == 0 ? 0x1p510 : -0x1p510);
    offset.push_back(bit_cast<double>(bits_of(0x1p52) + i % 100));
  }
  EXPECT_LE(std::abs(bits_of(TypeParam::reduce(Var{}, huge)) - bits_of(0x1p1020)), 1 << 12);
  EXPECT_LE(std::abs(bits_of(TypeParam::reduce(Var{}, offset)) - bits_of(833.25)), 1 << 12);
}

TEST(HalfFloats, NeedNoImplicitConversions) {
  const auto results = [](auto element) {
    using T = decltype(element);
    const Pack<T, 2> pack{{0x40004000}};  // 2 in either type.
    const MeanOf<T> mean;
    const MinMaxOf<T> both;
    return std::pair(mean.finish(mean.lift_pack(pack), 2), widen(both.finish(both.lift_pack(pack), 2).max));
  };
  EXPECT_EQ(results(__half{}), std::pair(2.0F, 2.0F));
  EXPECT_EQ(results(__nv_bfloat16{}), std::pair(2.0F, 2.0F));
}

}  // namespace
}  // namespace redtune::test
