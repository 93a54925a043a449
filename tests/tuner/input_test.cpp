#include <fmt/ranges.h>
#include <filesystem>
#include <fstream>
#include <random>

#include "tests/tuner/support.hpp"
#include "tuner/base/values.hpp"
#include "tuner/input/suite.hpp"

namespace redtune::tuner {
namespace {

std::vector<Request> suite_from(const std::string& text) {
  const std::string path =
      ::testing::TempDir() + ::testing::UnitTest::GetInstance()->current_test_info()->name() + " suite.json";
  std::ofstream(path, std::ios::binary) << text;
  const std::shared_ptr<void> removal(nullptr, [&](void*) { std::filesystem::remove(path); });
  return read_suite(path);
}

class Properties : public ::testing::Test {
 protected:
  u32 below(u64 limit) { return static_cast<u32>(random() % limit); }
  std::mt19937_64 random{1};
};

TEST_F(Properties, CountsAndConfigsReadBackAsTheyAreWritten) {
  for (int i = 0; i < 2000; ++i) {
    const u64 number = u64{below(5000)} << below(45);
    EXPECT_EQ(parse_count(describe_count(number)), number);
    const std::array grids = {Grid::cover(), Grid::resident(), Grid::blocks(1 + below(9999)),
                              Grid::per_multiprocessor(1 + below(64))};
    const Config config = {static_cast<Variant>(below(variant_count)),
                           {1 + below(1024), 1 + below(3), 1 + below(2)},
                           grids.at(below(4)),
                           below(3) << below(17),
                           1 + below(3)};
    const std::string text = describe(harness::candidate_of(config));
    EXPECT_TRUE(is_same(parse_config(text), config)) << text;
  }
}

TEST_F(Properties, AnyTextIsReadOrRejectedAsBadInput) {
  constexpr std::array pieces = {"0",
                                 "7",
                                 "1024",
                                 "99999999999999999999",
                                 "Ki",
                                 "gi",
                                 "2^",
                                 "x",
                                 "..",
                                 ",",
                                 ":",
                                 " ",
                                 "-",
                                 ".",
                                 "sm",
                                 "cover",
                                 "uniform",
                                 "equal",
                                 "tagged block ",
                                 " grid ",
                                 "\xff",
                                 "s",
                                 "%",
                                 "e9"};
  const std::vector<std::function<void(const std::string&)>> parsers = {
      parse_blocks,
      parse_grids,
      parse_shared_bytes,
      parse_streams,
      parse_config,
      parse_length_law,
      parse_duration_s,
      parse_percentage,
      [](const std::string& text) {
        EXPECT_LE(element_count(harness::problem_of(parse_request({{"shape", text}}).workload)),
                  max_elements);
      }};
  size_t accepted = 0;
  for (int i = 0; i < 3000; ++i) {
    std::string text;
    for (u32 length = below(6); length > 0; --length) text += pieces.at(below(pieces.size()));
    for (const auto& parse : parsers) {
      try {
        parse(text);
        ++accepted;
      } catch (const InputError& error) {
        EXPECT_STRNE(error.what(), "");
      }
    }
  }
  EXPECT_GT(accepted, 100);
}

TEST(Integers, ReadBackAsTheyAreWritten) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 200; ++i) {
    std::vector<i64> numbers(1 + random() % 8);
    for (i64& number : numbers) number = static_cast<i64>(random()) >> (random() % 63 + 1);
    EXPECT_EQ(parse_integers(fmt::format("{}", fmt::join(numbers, i % 2 == 0 ? "," : " , "))), numbers);
  }
  for (const char* text : {"", "-", "--1", "1,,2", "1.5", "2^63"})
    EXPECT_THROW(parse_integers(text), InputError) << text;
}

TEST(Values, NameWhatIsWrong) {
  EXPECT_THAT([] { parse_count("16M"); }, is_rejected_with("'16M' is not a whole number"));
  EXPECT_THAT([] { parse_count("2^64"); }, is_rejected_with("is not between"));
  EXPECT_THAT([] { parse_blocks("2x2x2x2"); }, is_rejected_with("at most 3"));
  EXPECT_THAT([] { parse_config("tagged block 256"); }, is_rejected_with("expected VARIANT block B grid G"));
  EXPECT_THAT([] { parse_request({{"shape", "4Mi..1Mi"}}); },
              is_rejected_with("shape: '1mi' is not between 4194304"));
  EXPECT_THAT([] { parse_request({{"shape", "9"}, {"layout", "rows"}}); }, is_rejected_with("ROWSxCOLUMNS"));
}

TEST(Suites, TheDefaultOneIsBuiltIn) {
  EXPECT_EQ(workload_name(read_suite("default").front().workload), "whole/sum/f32/4096");
}

TEST(Suites, ReadAsPeopleWriteThem) {
  const auto requests = suite_from(
      "\xEF\xBB\xBF{\"Workloads\": [\r\n"
      R"({"Layout": " ROWS ", "op": "ArgMax", "shape": [1e3, "4Ki"], "pitch": null},)"
      R"({"shape": "1Ki..1Mi", "configs": ["Tagged  block 256 grid 4SM"]}]})");
  EXPECT_EQ(workload_name(requests.at(0).workload), "rows/argmax/f32/1000x4096");
  EXPECT_EQ(requests.at(1).range.value_or(SizeRange{}).sizes.min, 1024);
  EXPECT_EQ(requests.at(1).configs.at(0).grid.count, 4);
}

TEST(Suites, NameTheEntryAndTheKey) {
  EXPECT_THAT([] { suite_from(R"({"workloads": [{"shape": 1}, {"shap": 2}]})"); },
              is_rejected_with("workload 2: unknown key: 'shap'"));
  EXPECT_THAT([] { suite_from(R"({"workloads": [{"shape": 1.5}]})"); },
              is_rejected_with("workload 1: shape: '1.5'"));
  EXPECT_THAT([] { suite_from(R"({"workloads": [{"shape": 1024}, {"shape": "1Ki"}]})"); },
              is_rejected_with("workloads 1 and 2 are both"));
  EXPECT_THAT([] { suite_from(R"({"workloads": []})"); }, is_rejected_with("at least one workload"));
}

}  // namespace
}  // namespace redtune::tuner
