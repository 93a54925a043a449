// What `redtune reduce` makes of a file, and how it writes results.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <limits>
#include <map>
#include <random>

#include "harness/host/file_reduction.hpp"
#include "harness/host/result_text.hpp"
#include "redtune/operators.hpp"
#include "runtime/errors.hpp"
#include "runtime/files/npy_header.hpp"

namespace redtune::harness {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <class T>
std::span<const char> bytes_in(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

class Files : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string write(const NpyHeader& header, const std::vector<short>& stored) {
    std::string path = folder_ + "/" + std::to_string(++files_) + ".npy";
    const auto bytes = bytes_in(stored);
    std::ofstream(path) << format_npy_header(header) << std::string_view(bytes.data(), bytes.size());
    return path;
  }

  static std::vector<short> elements(const FileReduction& reduction) {
    std::vector<short> values(element_count(reduction.problem));
    reduction.read(0, 1, values.data());
    reduction.read(1, values.size() - 1, values.data() + 1);
    return values;
  }

  static auto shape_of(const FileReduction& reduction) {
    return std::tuple(reduction.problem.layout, reduction.problem.rows, reduction.problem.columns);
  }

 private:
  std::string folder_ = testing::TempDir() + "redtune-XXXXXX";
  int files_ = 0;
};

// Image libraries write a true as 255.
TEST_F(Files, ReadAnyByteOfABoolButZeroAsOne) {
  for (const bool fortran_order : {false, true}) {
    const std::string path = write({"|b1", fortran_order, {1, 2, 3}}, {0x0100, 0x00ff, 0x00ff});
    std::vector<unsigned char> values(6);
    open_reduction({.path = path, .op = "argmax"}).read(0, values.size(), values.data());
    const std::vector<unsigned char> expected = {0, 1, 1, 0, 1, 0};
    const std::vector<unsigned char> transposed = {0, 1, 1, 1, 0, 0};
    EXPECT_EQ(values, fortran_order ? transposed : expected);
    const std::vector<char> timed = read_input_file({.type = Type::u8, .shape = {6}, .input_file = path});
    EXPECT_TRUE(std::ranges::equal(timed, values));
  }
}

TEST_F(Files, ReduceTheLastAxisForRowsAndTheFirstForColumns) {
  const std::string path = write({.dtype = "<i2", .shape = {2, 3, 4}}, std::vector<short>(24));
  const FileReduction rows = open_reduction({path, "sum", Layout::rows});
  EXPECT_EQ(shape_of(rows), std::tuple(Layout::rows, 6, 4));
  EXPECT_THAT(rows.result_shape, ElementsAre(2, 3));
  const FileReduction columns = open_reduction({path, "sum", Layout::columns});
  EXPECT_EQ(shape_of(columns), std::tuple(Layout::columns, 2, 12));
  EXPECT_THAT(columns.result_shape, ElementsAre(3, 4));
}

TEST_F(Files, AreReadInFortranOrderUnlessAnIndexNeedsCOrder) {
  const std::string path =
      write({.dtype = "<i2", .fortran_order = true, .shape = {2, 3}}, {1, 4, 2, 5, 3, 6});
  const FileReduction rows = open_reduction({path, "argmax", Layout::rows});
  EXPECT_EQ(shape_of(rows), std::tuple(Layout::columns, 3, 2));
  EXPECT_THAT(elements(rows), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(elements(open_reduction({path, "sum"})), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(elements(open_reduction({path, "argmax"})), ElementsAre(1, 2, 3, 4, 5, 6));
}

// Each element's value is its index in C order, so what is read shows where it came from.
TEST_F(Files, GiveEachOutputOfAnyAxesItsElementsInCOrder) {
  std::mt19937 random(15);
  for (int round = 0; round < 400; ++round) {
    const bool big_endian = random() % 2 == 0;
    NpyHeader header{big_endian ? ">i2" : "<i2", random() % 2 == 0, std::vector<u64>(random() % 9)};
    const i64 rank = std::ssize(header.shape);
    std::vector<i64> axes;
    std::vector<bool> reduces(rank);
    std::vector<u64> result_shape;
    u64 count = 1;
    for (i64 axis = 0; axis < rank; ++axis) {
      count *= header.shape[axis] = 1 + random() % 3;
      reduces[axis] = random() % 2 == 0;
      if (reduces[axis]) axes.push_back(random() % 2 == 0 ? axis : axis - rank);
      if (!reduces[axis]) result_shape.push_back(header.shape[axis]);
    }
    std::ranges::shuffle(axes, random);
    std::vector<short> stored(count);
    std::map<u64, std::vector<short>> expected;
    for (u64 index = 0; index < count; ++index) {
      u64 output = 0;
      u64 fortran_place = 0;
      for (u64 axis = 0, inner = count, outer = 1; axis < header.shape.size();
           outer *= header.shape[axis++]) {
        inner /= header.shape[axis];
        const u64 position = index / inner % header.shape[axis];
        fortran_place += position * outer;
        if (!reduces[axis]) output = output * header.shape[axis] + position;
      }
      stored[header.fortran_order ? fortran_place : index] =
          static_cast<short>(big_endian ? index << 8 | index >> 8 : index);
      expected[output].push_back(static_cast<short>(index));
    }

    const FileReduction reduction = open_reduction(
        {.path = write(header, stored), .op = "argmax", .layout = Layout::tensor, .axes = axes});
    const Problem& problem = reduction.problem;
    ASSERT_NE(problem.layout, Layout::tensor);
    ASSERT_EQ(problem.pitch, problem.columns);
    ASSERT_EQ(reduction.result_shape, result_shape);
    std::map<u64, std::vector<short>> found;
    const std::vector<short> values = elements(reduction);
    for (u64 i = 0; i < count; ++i) {
      const u64 output = problem.layout == Layout::columns ? i % problem.columns : i / problem.columns;
      found[problem.layout == Layout::whole ? 0 : output].push_back(values.at(i));
    }
    ASSERT_EQ(found, expected) << "round " << round;
  }
}

TEST_F(Files, KeepTheOtherAxesOfAnEmptyArray) {
  const std::string path = write({.dtype = "<i2", .fortran_order = true, .shape = {2, 0, 3}}, {});
  const FileReduction some =
      open_reduction({.path = path, .layout = Layout::tensor, .axes = std::vector<i64>{1}});
  EXPECT_EQ(shape_of(some), std::tuple(Layout::rows, 6, 0));
  EXPECT_THAT(some.result_shape, ElementsAre(2, 3));
  EXPECT_THAT(
      open_reduction({.path = path, .layout = Layout::tensor, .axes = std::vector<i64>{0}}).result_shape,
      ElementsAre(0, 3));
}

TEST_F(Files, AreSwappedIfBigEndian) {
  const std::string path = write({.dtype = ">i2", .shape = {3}}, {0x0100, 0x0200, 0x0001});
  EXPECT_THAT(elements(open_reduction({path})), ElementsAre(1, 2, 256));
}

TEST_F(Files, NameWhatIsWrong) {
  const auto refused = [](const FileRequest& request, const char* cause) {
    EXPECT_THAT([&] { open_reduction(request); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  const std::string path = write({.dtype = "<i2", .shape = {3}}, {0, 2, 4});
  refused({path, "sum", Layout::segments}, "needs --offsets");
  refused({path, "sum", Layout::rows, {}, path}, "for layout segments");
  refused({path, "sum", Layout::segments, {}, path}, "overruns 3 elements");
  refused({write({.dtype = "<i2"}, {1}), "sum", Layout::rows}, "scalar");
  using Axes = std::vector<i64>;
  refused({path, "sum", Layout::tensor}, "needs --axes");
  refused({.path = path, .layout = Layout::rows, .axes = Axes{0}}, "not rows");
  refused({.path = path, .layout = Layout::tensor, .axes = Axes{-2}}, "axis -2 is out of range");
  refused({.path = path, .layout = Layout::tensor, .axes = Axes{0, -1}}, "the same axis");
  refused({.path = write({.dtype = "<i2", .shape = std::vector<u64>(9, 1)}, {1}),
           .layout = Layout::tensor,
           .axes = Axes{0}},
          "9 dimensions");
  refused({.path = write({"<i2", true, {0, u64{1} << 40, u64{1} << 40}}, {}),
           .layout = Layout::tensor,
           .axes = Axes{0}},
          "2^47");
  refused({write({.dtype = "<i2", .shape = {0, u64{1} << 40, u64{1} << 40}}, {}), "sum", Layout::columns},
          "memory");

  const FileReduction reduction = open_reduction({path});
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1);
  EXPECT_THAT([&] { elements(reduction); }, ThrowsMessage<InputError>(HasSubstr("cut short")));
}

TEST(ResultText, SpellsEachKindOfResult) {
  using Limits = std::numeric_limits<float>;
  const std::vector<float> reals = {0.1F, -Limits::quiet_NaN(), -Limits::infinity(), Limits::infinity()};
  EXPECT_EQ(results_as_json(result_format("sum", Type::f32), bytes_in(reals)),
            "{\"result\": [0.10000000149011612, \"nan\", \"-inf\", \"inf\"]}\n");
  EXPECT_EQ(results_as_text(result_format("minmax", Type::f32), bytes_in(reals)),
            "0.10000000149011612 nan\n-inf inf\n");
  EXPECT_EQ(results_as_json(result_format("minmax", Type::i8), bytes_in<signed char>({-5, 65})),
            "{\"result\": [[-5, 65]]}\n");
  EXPECT_EQ(results_as_text(result_format("sum", Type::u8), bytes_in<u64>({~u64{0}})),
            "18446744073709551615\n");
  EXPECT_EQ(results_as_json(result_format("sum", Type::u8), {}), "{\"result\": []}\n");
}

TEST(ResultText, KeepsOnlyTheIndexOfAnArgResult) {
  const std::vector<ArgResult<float>> found = {{2.5F, 7}, {0, -1}};
  const ResultFormat format = result_format("argmax", Type::f32);
  EXPECT_EQ(results_as_text(format, bytes_in(found)), "7\n-1\n");
  const std::vector<i64> indices = {7, -1};
  EXPECT_EQ(results_as_npy(format, bytes_in(found), {2}), format_npy(Type::i64, {2}, indices.data()));
}

}  // namespace
}  // namespace redtune::harness
