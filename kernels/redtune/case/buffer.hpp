// A case's buffers, and a map over its inputs.
#pragma once

#include <stdexcept>
#include <tuple>
#include <type_traits>

#include "redtune/case/interface.hpp"
#include "redtune/traits.hpp"

namespace redtune {

// Device memory that redtune owns, with guard zones round it. It converts to a T*.
template <class T>
class CaseArray {
 public:
  static constexpr bool is_number = type_of<T>() != Type::other;

  CaseArray(detail::CaseHost& host, detail::BufferUse use, u64 rows, u64 columns)
      : host_(&host),
        rows_(rows),
        columns_(columns),
        placed_(host.buffer({use, type_of<T>(), sizeof(T), rows, columns})) {}

  T* data() const { return static_cast<T*>(placed_.device); }
  operator T*() const { return data(); }

  u32 index() const { return placed_.index; }
  u64 rows() const { return rows_; }
  u64 columns() const { return columns_; }
  u64 size() const { return rows_ * columns_; }

  // An input's elements, for an expectation or for another input's values.
  const T* host() const {
    if (placed_.host == nullptr)
      throw std::logic_error("at() and host() read an input, and only inside expect() or from()");
    return static_cast<const T*>(placed_.host);
  }

  // A number comes as a double. A side of 1 is broadcast.
  auto at(u64 i) const {
    if (i >= size()) throw std::out_of_range("at() is past the end of its buffer");
    return as_double(host()[i]);
  }
  auto at(u64 row, u64 column) const {
    return at((rows_ == 1 ? 0 : row) * columns_ + (columns_ == 1 ? 0 : column));
  }

  // Gives an input the values `value_at(index, random)` in place of redtune's, with `random` in [0, 1).
  template <class Function>
  CaseArray from(Function value_at) const {
    for (u64 i = 0; placed_.host != nullptr && i < size(); ++i) {
      u64 bits = (i + 1 + (u64{index()} << 48)) * 0x9e3779b97f4a7c15ULL;
      bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93ULL;
      bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93ULL;
      static_cast<T*>(placed_.host)[i] =
          static_cast<T>(value_at(i, static_cast<double>(bits >> 11) * 0x1p-53));
    }
    host_->given(index());
    return *this;
  }

  // Random values from `low` to `high`. For integers, both ends are included.
  CaseArray within(double low, double high) const {
    return from([=](u64, double random) {
      if constexpr (std::is_integral_v<T>) {
        return static_cast<i64>(low) + static_cast<i64>(random * (high - low + 1));
      } else {
        return low + random * (high - low);
      }
    });
  }

  static auto as_double(const T& element) {
    if constexpr (!is_number) {
      return element;
    } else if constexpr (std::is_class_v<T>) {
      return static_cast<double>(static_cast<float>(element));
    } else {
      return static_cast<double>(element);
    }
  }

 private:
  detail::CaseHost* host_;
  u64 rows_;
  u64 columns_;
  detail::PlacedBuffer placed_;
};

template <class Function, class... T>
struct CaseMap {
  Function function;
  std::tuple<CaseArray<T>...> inputs;
};

// The terms of an expected reduction: a host function of one element of each input.
template <class Function, class... T>
CaseMap<Function, T...> map(Function function, const CaseArray<T>&... inputs) {
  return {function, {inputs...}};
}

}  // namespace redtune
