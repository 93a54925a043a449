#include "tuner/storage/files.hpp"

#include <nlohmann/json.hpp>

#include "tests/report/scratch.hpp"

namespace redtune::tuner {
namespace {

namespace fs = std::filesystem;
using testing::contains;
using Files = testing::InScratchFolder;

TEST_F(Files, ReplacingKeepsPermissionsAndLeavesNothingElse) {
  const std::string path = file_with("a report.json", "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  write_file_atomically(path, "new");
  EXPECT_EQ(read_file(path), "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_F(Files, ALinkStaysALink) {
  fs::create_symlink("target", folder / "link");
  write_file_atomically(folder / "link", "text");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(read_file(folder / "target"), "text");
}

TEST_F(Files, FailuresNameTheFileAndTheCause) {
  EXPECT_TRUE(contains(complaint_of([&] { read_file(folder / "absent"); }), "absent: No such file"));
  EXPECT_TRUE(contains(complaint_of([&] { read_file(folder); }), "Is a directory"));
  EXPECT_TRUE(contains(complaint_of([&] { check_writable(folder / "no" / "file"); }), "file: No such file"));
  EXPECT_TRUE(contains(complaint_of([&] { write_file_atomically(folder, ""); }), "Is a directory"));
  EXPECT_TRUE(contains(complaint_of([&] { write_file_atomically("/dev/full", "x"); }), "No space"));
}

TEST_F(Files, AnInputIsKnownByAnotherName) {
  const std::string input = file_with("input", "");
  fs::create_symlink(input, folder / "link");
  EXPECT_TRUE(
      contains(complaint_of([&] { check_not_an_input(folder / "link", {input}); }), "it is the input"));
  EXPECT_NO_THROW(check_not_an_input(folder / "other", {input}));
}

TEST_F(Files, JsonMayHaveAByteOrderMarkAndCarriageReturns) {
  EXPECT_EQ(read_json(file_with("a.json", "\xEF\xBB\xBF{\r\n\"a\": 1\r\n}\r\n"))["a"], 1);
}

TEST_F(Files, SizeAndNestingAreBounded) {
  const std::string deep = file_with("deep.json", std::string(100000, '[') + std::string(100000, ']'));
  EXPECT_TRUE(contains(complaint_of([&] { read_json(deep); }), "deep.json nests deeper"));
  EXPECT_TRUE(read_json(file_with("text.json", '"' + std::string(100, '[') + '"')).is_string());
  fs::resize_file(deep, max_file_bytes + 1);
  EXPECT_TRUE(contains(complaint_of([&] { read_json(deep); }), "larger than the limit"));
}

}  // namespace
}  // namespace redtune::tuner
