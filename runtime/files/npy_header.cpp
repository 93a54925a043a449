#include "runtime/files/npy_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "runtime/errors.hpp"

namespace redtune {
namespace {

std::string_view take_bytes(std::string_view& file, size_t count) {
  if (file.size() < count) {
    throw InputError(fmt::format("truncated in its header, {} or more bytes short", count - file.size()));
  }
  const std::string_view taken = file.substr(0, count);
  file.remove_prefix(count);
  return taken;
}

// The file's bytes go into messages, so keep terminal controls out.
std::string printable(std::string_view text) {
  std::string result(text.substr(0, 24));
  std::ranges::replace_if(result, [](char c) { return c < ' ' || c > '~'; }, '?');
  return result;
}

[[noreturn]] void malformed(std::string_view wanted, std::string_view rest) {
  throw InputError(fmt::format("malformed header: expected {} at \"{}\"", wanted, printable(rest)));
}

void skip_space(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

bool accept(std::string_view& text, std::string_view token) {
  skip_space(text);
  if (!text.starts_with(token)) return false;
  text.remove_prefix(token.size());
  return true;
}

void require(std::string_view& text, std::string_view token) {
  if (!accept(text, token)) malformed(token, text);
}

// Python allows a comma after the last item.
template <class TakeItem>
void take_items(std::string_view& text, std::string_view open, std::string_view close, TakeItem take_item) {
  require(text, open);
  while (!accept(text, close)) {
    take_item();
    if (!accept(text, ",")) return require(text, close);
  }
}

std::string take_string(std::string_view& text) {
  skip_space(text);
  const bool quoted = text.starts_with('\'') || text.starts_with('"');
  const size_t end = quoted ? text.find(text.front(), 1) : std::string_view::npos;
  if (end == std::string_view::npos) malformed("a string", text);
  return printable(take_bytes(text, end + 1).substr(1, end - 1));
}

bool take_bool(std::string_view& text) {
  if (accept(text, "True")) return true;
  if (accept(text, "False")) return false;
  malformed("True or False", text);
}

std::vector<u64> take_shape(std::string_view& text) {
  std::vector<u64> shape;
  take_items(text, "(", ")", [&] {
    if (shape.size() == max_npy_dimensions) {
      throw InputError(fmt::format("its shape has more than the limit of {} dimensions", max_npy_dimensions));
    }
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
    if (error != std::errc{}) malformed("a dimension from 0 to 2^64 - 1", text);
    text.remove_prefix(end - text.data());
    accept(text, "L");  // Python 2 marked long integers.
  });
  return shape;
}

NpyHeader parse_dictionary(std::string_view text) {
  NpyHeader header;
  std::set<std::string> missing = {"descr", "fortran_order", "shape"};
  take_items(text, "{", "}", [&] {
    const std::string key = take_string(text);
    if (missing.erase(key) == 0) {
      throw InputError(fmt::format("malformed header: the key '{}' is unknown or repeated", key));
    }
    require(text, ":");
    if (key == "shape") {
      header.shape = take_shape(text);
    } else if (key == "fortran_order") {
      header.fortran_order = take_bool(text);
    } else if (accept(text, "[")) {
      throw InputError("structured dtypes are not supported; save one field as an array of its own");
    } else {
      header.dtype = take_string(text);
    }
  });
  skip_space(text);
  if (!text.empty()) malformed("its end", text);
  if (!missing.empty()) throw InputError(fmt::format("malformed header: it lacks '{}'", *missing.begin()));
  return header;
}

size_t take_little_endian(std::string_view& file, size_t bytes) {
  size_t value = 0;
  int shift = 0;
  for (const char byte : take_bytes(file, bytes)) {
    value |= size_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  return value;
}

}  // namespace

NpyHeader take_npy_header(std::string_view& file) {
  take_bytes(file, npy_magic.size());
  const size_t major = take_little_endian(file, 1);
  const size_t minor = take_little_endian(file, 1);
  if (major < 1 || major > 3 || minor != 0) {
    throw InputError(
        fmt::format("format version {}.{} is not supported; 1.0, 2.0 and 3.0 are", major, minor));
  }
  const size_t length = take_little_endian(file, major == 1 ? 2 : 4);
  if (length > max_npy_header_bytes) {
    throw InputError(fmt::format("its header has {} bytes; the limit is {}", length, max_npy_header_bytes));
  }
  return parse_dictionary(take_bytes(file, length));
}

std::string format_npy_header(const NpyHeader& header) {
  constexpr size_t prefix_bytes = npy_magic.size() + 4;
  const std::string dictionary =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}{}), }}", header.dtype,
                  header.fortran_order ? "True" : "False", fmt::join(header.shape, ", "),
                  header.shape.size() == 1 ? "," : "");
  const size_t length = round_up(prefix_bytes + dictionary.size() + 1, 64) - prefix_bytes;
  return std::string(npy_magic) + '\1' + '\0' + static_cast<char>(length % 256) +
         static_cast<char>(length / 256) + fmt::format("{:<{}}\n", dictionary, length - 1);
}

}  // namespace redtune
