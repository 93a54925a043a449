// Values as the command line and the report spell them.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "tuner/report/report.hpp"

namespace redtune::tuner {

// Indexed by Verdict.
inline constexpr std::array<std::string_view, 10> verdict_names = {
    "ok",    "refused", "equivalent", "hopeless", "skipped", "compile_failed", "launch_failed",
    "wrong", "faulted", "hung"};

constexpr std::string_view name_of(Verdict verdict) { return verdict_names.at(static_cast<size_t>(verdict)); }

// Indexed by Report::replayed and by Environment::warm_cache.
inline constexpr std::array<std::string_view, 2> source_names = {"measured", "replayed"};
inline constexpr std::array<std::string_view, 2> cache_names = {"cold", "warm"};

constexpr std::string_view source_name(bool replayed) { return source_names.at(replayed ? 1 : 0); }
constexpr std::string_view cache_name(bool warm) { return cache_names.at(warm ? 1 : 0); }

std::string describe(Dim3 extent);  // 256, 32x8, 8x8x4
std::string describe(Grid grid);    // 264, 2sm, cover

// "tagged block 32x8 grid 2sm", then "smem 8Ki" and "streams 2" where they are not 0 and 1.
// Two candidates have the same description only if they are equal.
std::string describe(const harness::Candidate& candidate);

// How that ends, beyond the five axes: " chunk 4Mi", a kernel's " UNROLL=4", or nothing.
std::string describe_extras(const harness::Candidate& candidate);

// With the largest binary suffix that is exact: 1000, 48Ki, 16Mi.
std::string describe_count(u64 count);

}  // namespace redtune::tuner
