#include "harness/user/probe.hpp"

#include <algorithm>

#include "harness/operator_table.hpp"
#include "runtime/errors.hpp"

namespace redtune::harness {
namespace {

using Kind = Data::Kind;

// Past any input's end, so that the pattern takes it for a seed.
u64 random_place(u64 seed, u64 number) { return scramble(seed, number) >> 2 | u64{1} << 62; }

// For a case whose own host code gives the results. That takes long, so all configs share these, whatever the
// seed.
std::vector<Data> function_launches(Type type) {
  std::vector<Data> launches = {{Kind::uniform}, {Kind::uniform}, {Kind::huge}};
  if (!is_unsigned(type)) launches.insert(launches.end(), {{Kind::other_sign}, {Kind::losing_end}});
  if (is_real(type)) launches.insert(launches.end(), {{Kind::infinite}, {Kind::nan}});
  return launches;
}

}  // namespace

std::vector<Data> usual_launches(const KernelSpec& spec) {
  if (selects(operator_row(spec.op).tally))
    return {{Kind::spike}, {Kind::spike}, {Kind::spike, 0}, {Kind::spike, random_place(0, 0)}, {Kind::wide}};
  return {{Kind::mixed}, {Kind::mixed}, {Kind::spike}};
}

std::vector<Data> scattered_launches(const KernelSpec& spec, u64 seed) {
  if (!spec.is_reduction()) {
    std::vector<Data> launches(8);
    for (u64 i = 0; i < launches.size(); ++i)
      launches[i] = {i % 2 == 0 || is_unsigned(spec.type) ? Kind::spike : Kind::other_sign,
                     random_place(0, i)};
    return launches;
  }
  // In a total, each element shows. Elsewhere, a loop that skips one load in eight escapes this many spikes
  // once in 370,000 times.
  const Tally tally = operator_row(spec.op).tally;
  std::vector<Data> launches(tally == Tally::sum || tally == Tally::count ? 16 : 96);
  for (u64 i = 0; i < launches.size(); ++i) launches[i] = {Kind::spike, random_place(seed, i)};
  return launches;
}

std::vector<Data> value_launches(const KernelSpec& spec, u64 seed) {
  if (!spec.is_reduction()) return function_launches(spec.type);
  const Tally tally = operator_row(spec.op).tally;
  const bool real = is_real(spec.type);
  // The squares of such numbers overflow or vanish in any plain kernel.
  const bool extremes = !adds_squares(tally);
  std::vector<Data> launches;
  const auto add = [&](Kind kind, bool wanted) {
    if (wanted) launches.push_back({kind, random_place(seed + 1, launches.size())});
  };
  // The tail of an input often has code of its own.
  const auto add_twice = [&](Kind kind, bool wanted) {
    add(kind, wanted);
    if (wanted) launches.push_back({kind});
  };
  add_twice(Kind::other_sign, !is_unsigned(spec.type));
  // Integers with all their bits are large too, so a wrong start value must show before them.
  add_twice(Kind::all_bits, real);
  add(Kind::losing_end, selects(tally));
  add_twice(Kind::all_bits, !real && selects(tally));
  add(Kind::far_apart, real && (tally == Tally::sum || tally == Tally::mean));
  add_twice(Kind::huge, extremes);
  add(Kind::tiny, real && extremes);
  add(Kind::constant, !selects(tally));
  add(Kind::uniform, real);
  // Several alike, since terms that cancel show best whether the bits repeat.
  launches.insert(launches.end(), real ? 3 : 1, {Kind::wide});
  add_twice(Kind::infinite, real && tally != Tally::count && !adds_squares(tally));
  add(Kind::only_infinite, real && selects(tally));
  add_twice(Kind::nan, real && tally != Tally::count);
  if (real && tally != Tally::count) launches.push_back({Kind::nan, 0});
  return launches;
}

std::vector<Data> thorough_launches(const KernelSpec& spec, u64 seed) {
  std::vector<Data> launches = usual_launches(spec);
  if (!spec.is_reduction()) {
    launches.push_back({Kind::uniform});
    return launches;
  }
  launches.append_range(scattered_launches(spec, seed));
  launches.append_range(value_launches(spec, seed));
  return launches;
}

Prober& prober_of(Measurer& measurer) {
  if (auto* prober = dynamic_cast<Prober*>(&measurer)) return *prober;
  throw CannotMeasure("this device cannot check a kernel of your own");
}

std::string flaw_of(const Observation& observation) {
  if (observation.status != Status::ok) return observation.reason;
  const auto wrong =
      std::ranges::find_if(observation.readings, [](const Reading& one) { return !one.flaw.empty(); });
  return wrong == observation.readings.end() ? "" : wrong->flaw;
}

}  // namespace redtune::harness
