#include "harness/cases/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace redtune::harness {

Placement::Placement(const Declaration& declared, u64 gap_bytes) {
  // By BufferUse.
  constexpr std::array roles = {Role::input, Role::input, Role::output, Role::partials, Role::counter};
  for (const DeclaredBuffer& buffer : declared.buffers) {
    Place& place = places_.emplace_back();
    if (buffer.is_read()) {
      place.input_offset = input_bytes_ == 0 ? 0 : round_up(input_bytes_, 256) + gap_bytes;
      input_bytes_ = place.input_offset + buffer.bytes();
    }
    if (buffer.use == BufferUse::input) continue;
    const bool is_number = buffer.type != Type::other;
    place.zone = zones_.size();
    add_zone(zones_, scratch_bytes_, roles.at(std::to_underlying(buffer.use)),
             is_number ? buffer.type : Type::u8, is_number ? buffer.count() : buffer.bytes());
  }
}

const Zone& Placement::output_zone() const { return *std::ranges::find(zones_, Role::output, &Zone::role); }

std::vector<char*> Placement::addresses(char* inputs, char* scratch) const {
  std::vector<char*> all;
  all.reserve(places_.size());
  for (const Place& place : places_)
    all.push_back(place.zone ? scratch + zones_[*place.zone].offset : inputs + place.input_offset);
  return all;
}

std::string shared_buffers_of(const Declaration& declared) {
  std::string layout;
  for (const auto& [index, buffer] : std::views::enumerate(declared.buffers)) {
    if (!buffer.is_scratch())
      layout += fmt::format("{} {} {} {};", index, std::to_underlying(buffer.use),
                            std::to_underlying(buffer.type), buffer.bytes());
  }
  return layout;
}

Problem traffic_of(const Declaration& declared) {
  Problem problem = {.layout = Layout::segments, .rows = 0, .columns = 0, .traits = {1, 1, 1}};
  for (const DeclaredBuffer& buffer : declared.buffers) {
    if (buffer.is_read()) problem.columns += buffer.bytes();
    if (buffer.expected) problem.rows += buffer.bytes();
  }
  problem.pitch = problem.columns;
  return problem;
}

}  // namespace redtune::harness
