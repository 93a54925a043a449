#include "runtime/files/npy.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

#include "runtime/errors.hpp"
#include "runtime/files/descriptor.hpp"
#include "runtime/files/npy_header.hpp"

namespace redtune {
namespace {

static_assert(std::endian::native == std::endian::little, "CUDA hosts are little-endian");

// Indexed by Type.
constexpr std::array<std::string_view, 12> dtype_codes = {"f2", "V2", "f4", "f8", "i1", "u1",
                                                          "i2", "u2", "i4", "u4", "i8", "u8"};

Type type_of(std::string_view dtype, std::optional<Type> given) {
  const std::string_view code = dtype.substr(dtype.find_first_of("<>|=") == 0 ? 1 : 0);
  const auto* const found = std::ranges::find(dtype_codes, code == "b1" ? "u1" : code);
  if (found == dtype_codes.end()) {
    throw InputError(fmt::format(
        "dtype '{}' is not supported; bool, integers of 8 to 64 bits and floats of 16 to 64 bits are",
        dtype));
  }
  const auto type = static_cast<Type>(found - dtype_codes.begin());
  if (type == Type::bf16 && given != type) {
    throw InputError(fmt::format("dtype '{}' is opaque; give --type bf16 if that is what it holds", dtype));
  }
  if (given && given != type) {
    throw InputError(fmt::format("it holds {}, not {}", name_of(type), name_of(*given)));
  }
  return type;
}

u64 data_bytes(Type type, const std::vector<u64>& shape) {
  if (std::ranges::contains(shape, 0)) return 0;
  u64 bytes = bytes_of(type);
  for (const u64 extent : shape) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) {
      throw InputError(fmt::format("shape {} is over the limit of 2^64 bytes", fmt::join(shape, "x")));
    }
  }
  return bytes;
}

FileArray view_npy(std::string_view contents, std::optional<Type> given) {
  const NpyHeader header = take_npy_header(contents);
  const Type type = type_of(header.dtype, given);
  const u64 bytes = data_bytes(type, header.shape);
  if (contents.size() < bytes) {
    throw InputError(fmt::format("truncated: its header promises {} bytes of data, but {} follow", bytes,
                                 contents.size()));
  }
  // More arrays may follow the first; numpy.load ignores them too.
  return {.type = type,
          .shape = header.shape,
          .fortran_order = header.fortran_order,
          .big_endian = header.dtype.starts_with('>') && bytes_of(type) > 1,
          .boolean = header.dtype.ends_with("b1"),
          .bytes = contents.substr(0, bytes)};
}

FileArray map_bytes(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for its writer.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status = {};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) throw InputError(errno_message());
  if (!S_ISREG(status.st_mode)) throw InputError("not a regular file");
  const auto size = static_cast<size_t>(status.st_size);
  if (size == 0) return {.shape = {0}};
  void* const address = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.get(), 0);
  if (address == MAP_FAILED) throw InputError(errno_message());
  return {.shape = {size},
          .bytes = {static_cast<const char*>(address), size},
          .mapping = std::shared_ptr<void>(address, [size](void* mapped) { munmap(mapped, size); })};
}

template <class Read>
auto naming_the_file(const std::string& path, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

bool is_in_c_order(const FileArray& array) {
  return !array.fortran_order || std::ranges::count_if(array.shape, [](u64 n) { return n != 1; }) <= 1;
}

// Where an element of a Fortran-order array is stored, given its index in C order.
u64 stored_index(const std::vector<u64>& shape, u64 index) {
  u64 stored = 0;
  for (size_t axis = shape.size(); axis-- > 0;) {
    stored = stored * shape[axis] + index % shape[axis];
    index /= shape[axis];
  }
  return stored;
}

template <size_t Bytes>
void copy_sized(const FileArray& array, u64 first, u64 count, char* destination) {
  if (is_in_c_order(array)) {
    std::memcpy(destination, array.bytes.data() + first * Bytes, count * Bytes);
  } else {
    const u64 length = array.shape.back();
    const u64 stride = element_count(array) / length;
    for (u64 done = 0; done < count;) {
      const u64 row_end = std::min(count, done + length - (first + done) % length);
      for (u64 stored = stored_index(array.shape, first + done); done < row_end; ++done, stored += stride) {
        std::memcpy(destination + done * Bytes, array.bytes.data() + stored * Bytes, Bytes);
      }
    }
  }
  decode_elements(array, count, destination);
}

template <class T>
std::vector<T> all_elements(const FileArray& array) {
  std::vector<T> elements(element_count(array));
  copy_elements(array, 0, elements.size(), elements.data());
  return elements;
}

template <class T>
std::vector<i64> checked_offsets(const FileArray& array, u64 elements) {
  if (array.shape.size() != 1) {
    throw InputError(fmt::format("offsets must have 1 dimension, not {}", array.shape.size()));
  }
  if (array.bytes.empty()) throw InputError("it holds no offset; n segments need n + 1");
  const u64 limit = std::min<u64>(elements, std::numeric_limits<i64>::max());
  std::vector<i64> offsets;
  offsets.reserve(element_count(array));
  for (const T offset : all_elements<T>(array)) {
    const size_t index = offsets.size();
    if (std::cmp_less(offset, 0)) throw InputError(fmt::format("offset {} is negative: {}", index, offset));
    if (index > 0 && std::cmp_less(offset, offsets.back())) {
      throw InputError(
          fmt::format("offsets decrease at index {}: {} follows {}", index, offset, offsets.back()));
    }
    if (std::cmp_greater(offset, limit)) {
      throw InputError(fmt::format("offset {} is {}, which overruns {} elements", index, offset, limit));
    }
    offsets.push_back(static_cast<i64>(offset));
  }
  return offsets;
}

}  // namespace

FileArray map_file(const std::string& path) {
  return naming_the_file(path, [&] { return map_bytes(path); });
}

FileArray view_array(std::string_view contents, std::optional<Type> type) {
  if (contents.starts_with(npy_magic)) return view_npy(contents, type);
  if (!type) throw InputError("not a .npy file; give --type to read it as raw binary");
  if (contents.size() % bytes_of(*type) != 0) {
    throw InputError(fmt::format("its {} bytes are not a whole number of {}-byte {} elements",
                                 contents.size(), bytes_of(*type), name_of(*type)));
  }
  return {.type = *type, .shape = {contents.size() / bytes_of(*type)}, .bytes = contents};
}

FileArray open_array(const std::string& path, std::optional<Type> type) {
  return naming_the_file(path, [&] {
    const FileArray file = map_bytes(path);
    // Read as raw binary, either of these would give a plausible wrong answer.
    if (path.ends_with(".npz"))
      throw InputError("an .npz archive is not supported; unzip it to get .npy files");
    if (path.ends_with(".npy") && !file.bytes.starts_with(npy_magic)) {
      throw InputError("truncated, or not a .npy file: it does not start with NumPy's magic string");
    }
    FileArray array = view_array(file.bytes, type);
    array.mapping = file.mapping;
    return array;
  });
}

FileArray transposed(FileArray array) {
  std::ranges::reverse(array.shape);
  array.fortran_order = !array.fortran_order;
  return array;
}

bool is_usable_in_place(const FileArray& array) {
  return is_in_c_order(array) && !array.big_endian && !array.boolean &&
         reinterpret_cast<std::uintptr_t>(array.bytes.data()) % bytes_of(array.type) == 0;
}

void decode_elements(const FileArray& array, u64 count, void* elements) {
  char* const bytes = static_cast<char*>(elements);
  if (array.boolean) std::transform(bytes, bytes + count, bytes, [](char byte) { return byte != 0; });
  const u64 size = bytes_of(array.type);
  for (u64 i = 0; array.big_endian && i < count; ++i) std::reverse(bytes + i * size, bytes + (i + 1) * size);
}

void copy_elements(const FileArray& array, u64 first, u64 count, void* destination) {
  const u64 elements = element_count(array);
  if (first > elements || count > elements - first) {
    throw InputError(fmt::format("{} elements from index {} overrun an array of {}", count, first, elements));
  }
  if (count == 0) return;
  constexpr std::array copies = {copy_sized<1>, copy_sized<2>, copy_sized<4>, copy_sized<8>};
  copies.at(std::countr_zero(bytes_of(array.type)))(array, first, count, static_cast<char*>(destination));
}

std::string format_npy(Type type, const std::vector<u64>& shape, const void* elements) {
  const std::string dtype =
      fmt::format("{}{}", bytes_of(type) == 1 ? '|' : '<', dtype_codes.at(std::to_underlying(type)));
  std::string contents = format_npy_header({.dtype = dtype, .shape = shape});
  contents += std::string_view(static_cast<const char*>(elements), data_bytes(type, shape));
  return contents;
}

std::vector<i64> read_offsets(const std::string& path, u64 elements) {
  const FileArray array = open_array(path);
  return naming_the_file(path, [&] {
    if (array.boolean) throw InputError("offsets must be integers, not bool");
    switch (array.type) {
      case Type::i8: return checked_offsets<std::int8_t>(array, elements);
      case Type::u8: return checked_offsets<std::uint8_t>(array, elements);
      case Type::i16: return checked_offsets<std::int16_t>(array, elements);
      case Type::u16: return checked_offsets<std::uint16_t>(array, elements);
      case Type::i32: return checked_offsets<std::int32_t>(array, elements);
      case Type::u32: return checked_offsets<u32>(array, elements);
      case Type::i64: return checked_offsets<i64>(array, elements);
      case Type::u64: return checked_offsets<u64>(array, elements);
      default: throw InputError(fmt::format("offsets must be integers, not {}", name_of(array.type)));
    }
  });
}

std::vector<double> read_doubles(const std::string& path) {
  return all_elements<double>(open_array(path, Type::f64));
}

}  // namespace redtune
