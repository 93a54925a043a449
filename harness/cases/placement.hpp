// Where a case's buffers lie: its inputs in one stretch of memory, and all that it writes in guarded zones.
#pragma once

#include "harness/cases/declaration.hpp"
#include "harness/user/binding.hpp"

namespace redtune::harness {

class Placement {
 public:
  // `gap_bytes` lie between inputs.
  Placement(const Declaration& declared, u64 gap_bytes);

  [[nodiscard]] u64 input_bytes() const { return input_bytes_; }
  [[nodiscard]] u64 scratch_bytes() const { return scratch_bytes_; }
  [[nodiscard]] const std::vector<Zone>& zones() const { return zones_; }

  // An input_output has both places: its first values are among the inputs, and the launch gets its zone.
  [[nodiscard]] u64 input_offset(size_t buffer) const { return places_[buffer].input_offset; }
  [[nodiscard]] const Zone& zone(size_t buffer) const { return zones_[places_[buffer].zone.value()]; }

  // Of a plain reduction, which has one output.
  [[nodiscard]] const Zone& output_zone() const;

  // By buffer, as the launch gets them.
  [[nodiscard]] std::vector<char*> addresses(char* inputs, char* scratch) const;

 private:
  struct Place {
    u64 input_offset = 0;
    std::optional<size_t> zone;
  };

  std::vector<Place> places_;
  std::vector<Zone> zones_;
  u64 input_bytes_ = 0;
  u64 scratch_bytes_ = zone_guard_bytes;
};

// As text, what must agree for two configs to share the inputs and the expected results: all but the scratch.
std::string shared_buffers_of(const Declaration& declared);

// The bytes that any launch must read and write, as a problem: a column for each byte read, and a row for
// each byte written.
Problem traffic_of(const Declaration& declared);

}  // namespace redtune::harness
