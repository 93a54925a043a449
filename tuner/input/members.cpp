#include "tuner/input/members.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tuner/base/values.hpp"

namespace redtune::tuner {

using nlohmann::json;

std::map<std::string, const json*> members(const json& object, std::span<const std::string_view> known) {
  if (!object.is_object()) {
    throw InputError(fmt::format("found {}, not an object with keys from: {}", object.type_name(),
                                 fmt::join(known, ", ")));
  }
  std::map<std::string, const json*> found;
  for (const auto& member : object.items()) {
    std::string key = member.key();
    const bool underscores =
        std::ranges::any_of(known, [](std::string_view name) { return name.contains('_'); });
    std::ranges::replace(key, underscores ? '-' : '_', underscores ? '_' : '-');
    key = in_context("unknown key", [&] { return known[parse_choice(key, known)]; });
    if (member.value().is_null()) continue;
    if (!found.emplace(key, &member.value()).second)
      throw InputError(fmt::format("key '{}' is given twice", key));
  }
  return found;
}

std::string scalar_text(const json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_number()) throw InputError(fmt::format("found {}, not text or a number", value.type_name()));
  // Scripts write whole numbers as 1e6 or 4096.0.
  const bool whole = value.is_number_float() && std::trunc(value.get<double>()) == value.get<double>();
  return whole ? fmt::format("{:.0f}", value.get<double>()) : value.dump();
}

}  // namespace redtune::tuner
