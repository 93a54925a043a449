// Values as bytes, for the worker's socket and the journal. Both ends are the same program, so there are no
// names or tags, and a batch of 100,000 subjects costs little more than a copy. Equal values give equal
// bytes, which can therefore key a map.
#pragma once

#include <cstring>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "redtune/base.hpp"

namespace redtune::tuner::worker {

struct DamagedBytes : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Lists a struct's members; see wire.hpp.
template <class Struct>
struct Members;

// Copied whole: it has no padding and owns nothing.
template <class T>
concept Flat =
    std::is_floating_point_v<T> || (std::has_unique_object_representations_v<T> && !std::is_array_v<T>);

struct Encoder {
  std::string bytes;

  void operator()(const auto&... values) { (put(values), ...); }

  template <class T>
  void put(const T& value) {
    if constexpr (Flat<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      Members<T>::visit(value, *this);
    }
  }

  void put(const std::string& text) {
    put(static_cast<u32>(text.size()));
    bytes += text;
  }

  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  template <class T>
  void put(const std::vector<T>& values) {
    put(static_cast<u32>(values.size()));
    for (const T& value : values) put(value);
  }

  template <class Key, class T>
  void put(const std::map<Key, T>& values) {
    put(static_cast<u32>(values.size()));
    for (const auto& [key, value] : values) (*this)(key, value);
  }
};

// Throws DamagedBytes if the bytes run out.
struct Decoder {
  std::string_view rest;

  void operator()(auto&... values) { (get(values), ...); }

  template <class T>
  T take() {
    T value{};
    get(value);
    return value;
  }

  std::string_view take_bytes(size_t count) {
    if (count > rest.size()) throw DamagedBytes("it ends too soon");
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
  }

  template <class T>
  void get(T& value) {
    if constexpr (Flat<T>) {
      std::memcpy(&value, take_bytes(sizeof value).data(), sizeof value);
    } else {
      Members<T>::visit(value, *this);
    }
  }

  void get(std::string& text) { text = take_bytes(take<u32>()); }

  template <class T>
  void get(std::optional<T>& value) {
    value = take<bool>() ? std::optional(take<T>()) : std::nullopt;
  }

  template <class T>
  void get(std::vector<T>& values) {
    const auto count = take<u32>();
    if (count > rest.size()) throw DamagedBytes("a list is longer than its bytes");
    values.resize(count);
    for (T& value : values) get(value);
  }

  template <class Key, class T>
  void get(std::map<Key, T>& values) {
    values.clear();
    for (auto count = take<u32>(); count > 0; --count) get(values[take<Key>()]);
  }
};

std::string encode(const auto&... values) {
  Encoder encoder;
  encoder(values...);
  return std::move(encoder.bytes);
}

// Fills `values` from all of `bytes`. Throws DamagedBytes.
void decode(std::string_view bytes, auto&... values) {
  Decoder decoder{bytes};
  decoder(values...);
  if (!decoder.rest.empty()) throw DamagedBytes("it goes on too long");
}

template <class T>
T decoded(std::string_view bytes) {
  T value{};
  decode(bytes, value);
  return value;
}

}  // namespace redtune::tuner::worker
