// What `redtune check` makes of kernels that read the right elements and differ in their arithmetic. One
// thread does all the work.
#include <fmt/format.h>

#include "runtime/files/npy.hpp"
#include "tests/user/emulated_gpu.hpp"

namespace redtune::test {
namespace {

using testing::Not;
using tuner::Cause;

constexpr float infinity = std::numeric_limits<float>::infinity();

tuner::KernelFile serial(const std::string& members, const std::string& sizes = R"("n")") {
  return Folder().spec(
      R"("kernel": "k", "block": 1, "grid": 1, "elements_per_block": 16, "arguments": ["input", "output", )" +
      sizes + "]" + members);
}

template <class T, class Total, class Out, class Seen = T>
void sum(const T* in, Out* out, int n) {
  Total total{};
  for (int i = 0; i < n; ++i) {
    const long double more = value_of_element(static_cast<Seen>(in[i]));
    if constexpr (std::is_integral_v<Total> && std::is_integral_v<T>) {
      total = static_cast<Total>(static_cast<u64>(total) + static_cast<u64>(static_cast<Seen>(in[i])));
    } else {
      // Clamped, so that no conversion to an integer is undefined.
      const long double exact = value_of_element(total) + more;
      total = element_of_value<Total>(std::is_integral_v<Total> ? std::fmax(std::fmin(exact, 1e9L), -1e9L)
                                                                : exact);
    }
  }
  *out = element_of_value<Out>(value_of_element(total));
}

TEST(CheckValues, FailsASumThatIsNarrowerThanItsResult) {
  expect_diagnosis(check(sum<float, int, float>, serial("")), Cause::lost_precision, "its f32 result");
  expect_diagnosis(check(sum<__half, __half, float>, serial(R"(, "type": "f16")")), Cause::lost_precision,
                   "narrower");
  expect_diagnosis(check(sum<double, float, double>, serial(R"(, "type": "f64")")), Cause::lost_precision,
                   "f64");
  expect_diagnosis(check(sum<float, float, double>, serial("")), Cause::lost_precision, "f64");
  expect_diagnosis(check(sum<int, int, i64>, serial(R"(, "type": "i32")")), Cause::narrow_range, "narrower");
  expect_diagnosis(check(sum<std::uint8_t, int, int, std::int8_t>, serial(R"(, "type": "u8")")),
                   Cause::narrow_range, "signedness");
}

void compensated_sum(const float* in, float* out, int n) {
  float total = 0;
  float lost = 0;
  for (int i = 0; i < n; ++i) {
    const float term = in[i] - lost;
    const float next = total + term;
    lost = (next - total) - term;
    total = next;
  }
  *out = total;
}

TEST(CheckValues, PassesEverySumThatIsRightlyRounded) {
  expect_passes(check(sum<float, float, float>, serial("")));
  expect_passes(check(sum<float, double, double>, serial("")));
  expect_passes(check(sum<double, double, float>, serial(R"(, "type": "f64")")));
  expect_passes(check(sum<float, float, __nv_bfloat16>, serial("")));
  expect_passes(check(sum<__half, __half, __half>, serial(R"(, "type": "f16")")));
  expect_passes(check(sum<__nv_bfloat16, float, float>, serial(R"(, "type": "bf16")")));
  expect_passes(check(sum<int, int, int>, serial(R"(, "type": "i32")")));
  expect_passes(check(sum<u64, u64, u64>, serial(R"(, "type": "u64")")));
  expect_passes(check(sum<short, float, float>, serial(R"(, "type": "i16")")));
  expect_passes(check(compensated_sum, serial("")));
}

TEST(CheckValues, ReportsTheErrorAndCanLimitIt) {
  const Checked plain = check(sum<float, float, float>, serial(""));
  const Checked compensated = check(compensated_sum, serial(""));
  EXPECT_GT(plain.behaviour.error, 4);
  EXPECT_LT(compensated.behaviour.error, 2);
  EXPECT_THAT(plain.text, HasSubstr("roundoffs of f32"));
  expect_diagnosis(check(sum<float, float, float>, serial(R"(, "max_error": 3)")), Cause::lost_precision,
                   "too large");
  expect_passes(check(compensated_sum, serial(R"(, "max_error": 3)")));
  EXPECT_THAT(compensated.text, HasSubstr("infinities      gives another value"));
  expect_diagnosis(check(compensated_sum, serial(R"(, "require": "infinity")")), Cause::unmet_requirement,
                   "infinite");
}

// Starts from another element each time, as atomics in any order would.
void rotating_sum(const float* in, float* out, int n) {
  static int turn = 0;
  ++turn;
  *out = 0;
  for (int i = 0; i < n; ++i) *out += in[(i + 7 * turn) % n];
}

TEST(CheckValues, ReportsWhetherTheBitsRepeat) {
  const Checked rotating = check(rotating_sum, serial(""));
  expect_passes(rotating);
  EXPECT_THAT(rotating.text, HasSubstr("changed from the run before"));
  const std::string required = R"(, "require": ["repeatable"])";
  expect_diagnosis(check(rotating_sum, serial(required)), Cause::unmet_requirement, "bits change");
  EXPECT_THAT(check(sum<float, float, float>, serial(required)).text, HasSubstr("the same in every run"));
}

enum class Slip { none, skips_nan, from_zero, from_finite, from_lowest, truncates, skips_a_load };

template <Slip S>
void maximum(const float* in, float* out, int n) {
  float best = S == Slip::from_zero     ? 0
               : S == Slip::from_finite ? -1e4F
               : S == Slip::from_lowest ? std::numeric_limits<float>::lowest()
                                        : -infinity;
  for (int i = 0; i < n; ++i) {
    const float value = in[S == Slip::skips_a_load && i % 4 == 1 && i >= 20 && i < n - 4 ? i - 1 : i];
    const bool takes = value > best || (S != Slip::skips_nan && std::isnan(value));
    if (takes) best = S == Slip::truncates ? std::trunc(value) : value;
  }
  *out = best;
}

TEST(CheckValues, TriesAMaximumOnItsWholeRange) {
  const tuner::KernelFile file = serial(R"(, "op": "max")");
  expect_diagnosis(check(maximum<Slip::from_zero>, file), Cause::wrong_start, "negative");
  expect_diagnosis(check(maximum<Slip::from_finite>, file), Cause::wrong_start, "very low");
  expect_diagnosis(check(maximum<Slip::truncates>, file), Cause::lost_precision, "loses bits");
  expect_diagnosis(check(maximum<Slip::skips_a_load>, file), Cause::miscounted, "missed");
  EXPECT_THAT(check(maximum<Slip::none>, file).text, HasSubstr("NaN             gives NaN"));
  EXPECT_THAT(check(maximum<Slip::skips_nan>, file).text, HasSubstr("NaN             gives a number"));
  EXPECT_THAT(check(maximum<Slip::from_lowest>, file).text, HasSubstr("infinities      gives another value"));
  const tuner::KernelFile strict = serial(R"(, "op": "max", "require": ["nan", "infinity"])");
  expect_passes(check(maximum<Slip::none>, strict));
  expect_diagnosis(check(maximum<Slip::skips_nan>, strict), Cause::unmet_requirement, "NaN");
  expect_diagnosis(check(maximum<Slip::from_lowest>, strict), Cause::unmet_requirement, "infinite");
}

template <class T, T Start>
void minimum(T* in, T* out, int n) {
  *out = Start;
  for (int i = 0; i < n; ++i) *out = std::min(*out, in[i]);
}

TEST(CheckValues, AnIntegerMinimumMustStartFromItsTypesEnd) {
  const auto spec = [](const char* type) {
    return serial(fmt::format(R"(, "op": "min", "type": "{}")", type));
  };
  expect_passes(check(minimum<std::int8_t, 127>, spec("i8")));
  expect_passes(check(minimum<u32, ~0U>, spec("u32")));
  expect_passes(check(minimum<u64, ~u64{0}>, spec("u64")));
  expect_diagnosis(check(minimum<std::int8_t, 126>, spec("i8")), Cause::wrong_start, "very high");
  expect_diagnosis(check(minimum<u32, 0x7fffffff>, spec("u32")), Cause::wrong_start, "very high");
  EXPECT_TRUE(check(minimum<u64, 0x7fffffffffffffff>, spec("u64")).failure);
}

// Takes four elements at a time from a long input, and cuts the tail with `& 1`.
void short_tail(const float* in, float* out, int n) {
  const int whole = n < 4096 ? n : n / 4 * 4;
  *out = 0;
  for (int i = 0; i < whole; ++i) *out += in[i];
  if (n >= 4096 && (n & 1) != 0) *out += in[n - 1];
}

TEST(CheckValues, ProposesOnlyAConstraintThatHolds) {
  EmulatedGpu gpu(short_tail);
  const tuner::CheckOptions options{.most_elements = 70000};
  EXPECT_THAT(check(gpu, serial(""), options).text, HasSubstr("right only when n % 4 == 0"));
  const Checked even = check(gpu, serial(R"(, "constraints": "n % 2 == 0")"), options);
  EXPECT_EQ(even.failure.value().probe.extent.columns, 4098U) << even.text;
}

// Wrong on one number, which no made-up data has.
void unlucky_sum(const float* in, float* out, int n) {
  *out = 0;
  for (int i = 0; i < n; ++i) *out += in[i] == 13 ? 0 : in[i];
}

TEST(CheckValues, TriesTheUsersOwnInput) {
  const Folder folder;
  const std::vector<float> elements = {0.5F, 13, 2};
  const tuner::CheckOptions options{
      .most_elements = 100,
      .input_file = folder.write("x.npy", format_npy(Type::f32, {3}, elements.data())),
      .file_extent = {1, 3, 3}};
  EmulatedGpu wrong(unlucky_sum);
  expect_passes(check(wrong, serial("")));
  EXPECT_THAT(check(wrong, serial(""), options).text, HasSubstr("got 2.5, expected 15.5, on the input file"));
  EmulatedGpu right(sum<float, float, float>);
  expect_passes(check(right, serial(""), options));
}

// Calls `reduce(elements, output)` for each row or column.
template <Layout L, auto Reduce, class Out, int Stride = 0>
void each(const float* in, Out* out, int rows, int columns, int pitch) {
  const int step = Stride != 0 ? columns : pitch;
  for (int output = 0; output < (L == Layout::rows ? rows : columns); ++output) {
    std::vector<float> elements(L == Layout::rows ? columns : rows);
    for (int i = 0; float& element : elements)
      element = L == Layout::rows ? in[output * step + i++] : in[i++ * step + output];
    Reduce(elements, out, output);
  }
}

using Elements = const std::vector<float>&;

void sum_of(Elements elements, float* out, int output) {
  sum<float, float, float>(elements.data(), out + output, std::ssize(elements));
}

template <bool LastOfEquals>
void argmax_of(Elements elements, int* out, int output) {
  out[output] = 0;
  for (int i = 1; i < std::ssize(elements); ++i) {
    const float best = elements[out[output]];
    if (elements[i] > best || (LastOfEquals && elements[i] == best)) out[output] = i;
  }
}

void argmax_in_first_32(Elements elements, int* out, int output) {
  argmax_of<false>({elements.begin(), elements.begin() + std::min<i64>(32, std::ssize(elements))}, out,
                   output);
}

// The mean square less the squared mean, over the count less `Less`.
template <int Less>
void mean_and_variance_of(Elements elements, float* out, int output) {
  float total = 0;
  float squares = 0;
  for (const float element : elements) total += element, squares += element * element;
  const auto n = static_cast<float>(elements.size());
  out[2 * output] = total / n;
  out[2 * output + 1] = (squares - total * total / n) / std::max(n - Less, 1.0F);
}

void norm_of(Elements elements, float* out, int output) {
  out[output] = 0;
  for (const float element : elements) out[output] = std::hypot(out[output], element);
}

tuner::KernelFile matrix(const char* layout, const char* op) {
  return serial(fmt::format(R"(, "layout": "{}", "op": "{}")", layout, op), R"("rows", "columns", "pitch")");
}

TEST(CheckValues, TakesRowsAndColumnsWithAnyOperator) {
  constexpr Layout rows = Layout::rows;
  expect_passes(check(each<rows, sum_of, float>, matrix("rows", "sum")));
  expect_passes(check(each<Layout::columns, sum_of, float>, matrix("columns", "sum")));
  expect_passes(check(each<rows, argmax_of<false>, int>, matrix("rows", "argmax")));
  expect_passes(check(each<Layout::columns, argmax_of<true>, int>, matrix("columns", "argmax")));
  expect_passes(check(each<rows, mean_and_variance_of<0>, float>, matrix("rows", "meanvar")));
  expect_passes(check(each<rows, norm_of, float>, matrix("rows", "norm")));

  expect_diagnosis(check(each<rows, sum_of, float, 1>, matrix("rows", "sum")), Cause::padding_read,
                   "for row 1");
  expect_diagnosis(check(each<rows, argmax_in_first_32, int>, matrix("rows", "argmax")), Cause::miscounted,
                   "element 32 was missed");
  EXPECT_THAT(check(each<rows, mean_and_variance_of<1>, float>, matrix("rows", "meanvar")).text,
              Not(HasSubstr("is right on all")));
}

}  // namespace
}  // namespace redtune::test
