// A probe's input, and its answer. Values are small whole numbers, so the answer is exact in any order. They
// repeat with a period that is no multiple of a tile, so that a huge input is a few copies of a small one.
#pragma once

#include <vector>

#include "harness/user/probe.hpp"

namespace redtune::harness {

class ProbeData {
 public:
  enum class Place { output, padding, shared };

  ProbeData(const Probe& probe, Type result_type);

  // What every byte of such a place is filled with.
  [[nodiscard]] unsigned char byte_for(Place place) const;

  // Elements from the first to the last, padding included.
  [[nodiscard]] u64 span() const { return (extent_.rows - 1) * extent_.pitch + extent_.columns; }
  [[nodiscard]] u64 place_of(u64 index) const {
    return index / extent_.columns * extent_.pitch + index % extent_.columns;
  }

  // The bytes of one period, of mixed or of flat data.
  [[nodiscard]] std::vector<char> period(bool mixed) const;
  [[nodiscard]] double flat_value() const { return adds_ ? 0 : 10 * sign_; }
  [[nodiscard]] double spike_value() const { return adds_ ? sign_ : flat_value() + (lowest_ ? -5 : 5); }
  [[nodiscard]] double expected(Spike spike) const;

 private:
  [[nodiscard]] double mixed_value(u64 place) const;
  [[nodiscard]] bool is_padding(u64 place) const { return place % extent_.pitch >= extent_.columns; }

  Type type_;
  Extent extent_;
  Poison poison_;
  bool lowest_;
  bool adds_;
  bool counts_;
  double sign_;
  u64 period_;
  u64 thinning_;  // Only every so-many-th addend is not zero, so that the result's type holds the sum.
};

}  // namespace redtune::harness
