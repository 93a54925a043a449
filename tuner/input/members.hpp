// JSON as people write it by hand: suites and kernel specs.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>

namespace redtune::tuner {

// An object's members by their proper names, whatever the letter case, and with _ and - taken for each other.
std::map<std::string, const nlohmann::json*> members(const nlohmann::json& object,
                                                     std::span<const std::string_view> known);

std::string scalar_text(const nlohmann::json& value);

}  // namespace redtune::tuner
