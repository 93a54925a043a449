#include <sys/stat.h>

#include <random>

#include "runtime/errors.hpp"
#include "runtime/files/npy_header.hpp"
#include "tests/npy/round_trip.hpp"
#include "tests/worker/support.hpp"

namespace redtune::harness {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using worker_test::throws;
using Npy = worker_test::InFolder;

std::vector<fs::path> write_samples(const fs::path& folder) {
  const std::string command = "'" REDTUNE_TEST_PYTHON "' '" REDTUNE_SOURCE_DIR
                              "/tests/npy/write_samples.py' '" +
                              folder.string() + "'";
  EXPECT_EQ(std::system(command.c_str()), 0) << "this test needs NumPy";
  std::vector<fs::path> paths;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    if (path.extension() == ".npy") paths.push_back(path);
  }
  std::ranges::sort(paths);
  EXPECT_EQ(paths.size(), 336U);
  return paths;
}

std::string with_dictionary(const std::string& text) {
  return std::string(npy_magic) + '\1' + '\0' + static_cast<char>(text.size()) + '\0' + text;
}

template <class T>
std::string file_of(Type type, const std::vector<T>& values) {
  return format_npy(type, {values.size()}, values.data());
}

TEST_F(Npy, ReadsAnyRangeOfWhatNumPyWrote) {
  for (const fs::path& path : write_samples(folder)) {
    const FileArray array = open_array(path);
    const FileArray expected = open_array(fs::path(path).replace_extension("raw"), array.type);
    const u64 size = bytes_of(array.type);
    ASSERT_EQ(element_count(array), element_count(expected)) << path;
    for (u64 first = 0; first <= element_count(array); ++first) {
      for (u64 count = 0; first + count <= element_count(array); ++count) {
        std::string copied(count * size, '\0');
        copy_elements(array, first, count, copied.data());
        ASSERT_EQ(copied, expected.bytes.substr(first * size, count * size)) << path;
      }
    }
    EXPECT_TRUE(!is_usable_in_place(array) || array.bytes == expected.bytes) << path;
    EXPECT_TRUE(survives_rewriting(array)) << path;
  }
}

TEST_F(Npy, NamesWhatNumPyWritesButItCannotRead) {
  write_samples(folder);
  const std::map<std::string, std::string> complaints = {{"complex.npy", "'<c8' is not supported"},
                                                         {"text.npy", "'<U3' is not supported"},
                                                         {"object.npy", "'|O' is not supported"},
                                                         {"record.npy", "structured"},
                                                         {"archive.npz", "unzip it"}};
  for (const auto& complaint : complaints) {
    EXPECT_THAT([&] { open_array(folder / "unsupported" / complaint.first); },
                throws<InputError>(complaint.second));
  }
}

TEST_F(Npy, RefusesAFileCutAtAnyByte) {
  const std::string whole = file_of<float>(Type::f32, {1, 2, 3});
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT([&] { open_array(put("cut.npy", whole.substr(0, size)), Type::f32); },
                throws<InputError>("truncated"));
  }
}

TEST_F(Npy, ASpoiltFileIsRefusedOrConsistent) {
  std::mt19937 random(1);
  int accepted = 0;
  for (const fs::path& path : write_samples(folder)) {
    const FileArray original = map_file(path);
    for (int trial = 0; trial < 30; ++trial) {
      std::string file(original.bytes);
      file[random() % file.size()] =
          trial % 2 == 0 ? static_cast<char>(random()) : file[random() % file.size()];
      std::optional<FileArray> array;
      try {
        array = view_array(file);
      } catch (const InputError&) {
        continue;
      }
      ASSERT_TRUE(survives_rewriting(*array)) << path;
      ++accepted;
    }
  }
  EXPECT_GT(accepted, 0);
}

TEST_F(Npy, NamesTheFaultInAHeader) {
  const std::string start = "{'descr': '<f4', 'fortran_order': False";
  const std::map<std::string, std::string> complaints = {
      {"}", "lacks 'shape'"},
      {", 'descr': '<f4'}", "repeated"},
      {", 'shape': (-1,)}", "a dimension"},
      {", 'shape': (18446744073709551616,)}", "a dimension"},
      {", 'shape': (4294967296, 4294967296)}", "2^64 bytes"},
      {", 'shape': (0,)} \x1b[2J", "at \"?[2J\""}};
  for (const auto& complaint : complaints) {
    EXPECT_THAT([&] { view_array(with_dictionary(start + complaint.first)); },
                throws<InputError>(complaint.second));
  }
}

TEST_F(Npy, HoldsTheFileToTheGivenType) {
  const std::string bf16 = file_of<std::uint16_t>(Type::bf16, {1});
  EXPECT_EQ(view_array(bf16, Type::bf16).type, Type::bf16);
  EXPECT_THAT([&] { view_array(bf16); }, throws<InputError>("--type bf16"));
  EXPECT_THAT([] { view_array(file_of<float>(Type::f32, {1}), Type::i32); },
              throws<InputError>("f32, not i32"));
  EXPECT_THAT([] { view_array("12345"); }, throws<InputError>("give --type"));
  EXPECT_THAT([] { view_array("12345", Type::f32); }, throws<InputError>("whole number"));
}

TEST_F(Npy, RefusesWhatIsNotAFile) {
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_THAT([&] { open_array(folder / "pipe"); }, throws<InputError>("pipe: not a regular file"));
  EXPECT_THAT([&] { open_array(folder / "missing"); }, throws<InputError>("missing: No such file"));
}

TEST_F(Npy, TransposesWithoutCopying) {
  const std::string file = format_npy(Type::u8, {2, 3}, "abcdef");
  const FileArray array = transposed(view_array(file));
  EXPECT_THAT(array.shape, ElementsAre(3, 2));
  EXPECT_EQ(bytes_in_c_order(array), "adbecf");
  EXPECT_THAT([&] { copy_elements(array, 5, 2, nullptr); }, throws<InputError>("overrun"));
}

TEST_F(Npy, ChecksOffsets) {
  const auto read = [&](const std::vector<int>& offsets) {
    return read_offsets(put("offsets.npy", file_of(Type::i32, offsets)), 10);
  };
  EXPECT_THAT(read({0, 4, 4, 10}), ElementsAre(0, 4, 4, 10));
  EXPECT_THAT([&] { read({}); }, throws<InputError>("no offset"));
  EXPECT_THAT([&] { read({-1, 0}); }, throws<InputError>("negative"));
  EXPECT_THAT([&] { read({0, 5, 4}); }, throws<InputError>("decrease at index 2"));
  EXPECT_THAT([&] { read({0, 11}); }, throws<InputError>("overruns 10"));
  const fs::path floats = put("floats.npy", file_of<double>(Type::f64, {0.5}));
  EXPECT_THAT([&] { read_offsets(floats); }, throws<InputError>("integers, not f64"));
  EXPECT_THAT(read_doubles(floats), ElementsAre(0.5));
}

}  // namespace
}  // namespace redtune::harness
