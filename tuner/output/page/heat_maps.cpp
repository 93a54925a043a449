#include <algorithm>
#include <array>
#include <limits>
#include <tuple>

#include "tuner/output/page/sections.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/metrics.hpp"

namespace redtune::tuner::page {
namespace {

constexpr size_t max_blocks = 24;
constexpr size_t max_grids = 16;

// The upper ends of the colour bands, as multiples of the fastest time. A last band takes the rest.
constexpr std::array band_ends = {1.02, 1.1, 1.3, 2.0, 4.0};

// These sort as the map shows them.
using BlockKey = std::tuple<u64, u32, u32, u32>;
using GridKey = std::pair<Grid::Rule, u32>;

double sort_time_us(const CandidateResult& candidate) {
  return candidate.verdict == Verdict::ok ? candidate.time_us : std::numeric_limits<double>::infinity();
}

// Keeps the fastest candidate under each key.
template <class Key>
struct Fastest : std::map<Key, const CandidateResult*> {
  void offer(const Key& key, const CandidateResult& candidate) {
    const CandidateResult*& held = (*this)[key];
    if (held == nullptr || sort_time_us(candidate) < sort_time_us(*held)) held = &candidate;
  }

  // The `count` fastest entries, in the order of their keys.
  [[nodiscard]] auto best(size_t count) const {
    std::vector<std::pair<Key, const CandidateResult*>> entries(this->begin(), this->end());
    std::ranges::stable_sort(entries, {}, [](const auto& entry) { return sort_time_us(*entry.second); });
    entries.resize(std::min(entries.size(), count));
    std::ranges::sort(entries);
    return entries;
  }
};

struct HeatMap {
  Fastest<BlockKey> blocks;
  Fastest<GridKey> grids;
  Fastest<std::pair<BlockKey, GridKey>> cells;
};

Markup draw_cell(const WorkloadResult& result, const CandidateResult& candidate, double fastest_us) {
  if (candidate.verdict != Verdict::ok) {
    return markup(R"(<td title="{}">{}</td>)", name_of(candidate.verdict),
                  candidate.verdict == Verdict::equivalent ? "=" : "·");
  }
  const auto band = std::ranges::lower_bound(band_ends, candidate.time_us / fastest_us) - band_ends.begin();
  return markup(R"(<td class="band{}{}" title="smem {}, streams {}, occupancy {:.0f}%">{}</td>)", band,
                is_winner(result, candidate) ? " winner" : "", describe_count(candidate.config.shared_bytes),
                candidate.config.streams, 100 * candidate.occupancy,
                cell(candidate.time_us, candidate.time_us < 1000 ? 1 : 0));
}

Markup draw(const WorkloadResult& result, const std::string& variant, const HeatMap& map, double fastest_us) {
  const auto blocks = map.blocks.best(max_blocks);
  const auto grids = map.grids.best(max_grids);
  Markup head;
  for (const auto& [grid, example] : grids) head += markup("<th>{}</th>", describe(example->config.grid));
  Markup body;
  for (const auto& [block, example] : blocks) {
    Markup cells;
    for (const auto& [grid, unused] : grids) {
      const auto found = map.cells.find({block, grid});
      cells += found == map.cells.end() ? markup("<td></td>") : draw_cell(result, *found->second, fastest_us);
    }
    body += markup("<tr><th>{}</th>{}</tr>\n", describe(example->config.block), cells);
  }
  Markup cut;
  if (blocks.size() < map.blocks.size() || grids.size() < map.grids.size()) {
    cut = markup("<small>the fastest {} of {} blocks and {} of {} grids</small>", blocks.size(),
                 map.blocks.size(), grids.size(), map.grids.size());
  }
  return markup(
      "<div class=\"scroll\"><table "
      "class=\"heat\"><caption>{}{}</caption>\n<tr><td></td>{}</tr>\n{}</table></div>\n",
      variant, cut, head, body);
}

Markup legend() {
  Markup keys;
  for (size_t band = 0; band <= band_ends.size(); ++band) {
    const bool last = band == band_ends.size();
    keys += markup(R"(<span class="key band{}">{} {:g}x</span> )", band, last ? ">" : "≤",
                   band_ends.at(last ? band - 1 : band));
  }
  return keys;
}

}  // namespace

Markup heat_map_section(const WorkloadResult& result) {
  std::map<std::string, HeatMap> maps;
  Fastest<std::string> variants;
  for (const CandidateResult& candidate : result.candidates) {
    const auto& [variant, extent, rule, shared_bytes, streams, parameters, chunk_bytes] = candidate.config;
    const BlockKey block = {volume(extent), extent.z, extent.y, extent.x};
    const GridKey grid = {rule.rule, rule.count};
    HeatMap& map = maps[variant];
    map.blocks.offer(block, candidate);
    map.grids.offer(grid, candidate);
    map.cells.offer({block, grid}, candidate);
    variants.offer(variant, candidate);
  }
  std::vector<const CandidateResult*> leaders;
  for (const auto& [variant, leader] : variants) {
    if (leader->time_us > 0) leaders.push_back(leader);
  }
  if (leaders.empty()) return {};
  std::ranges::stable_sort(leaders, {}, &CandidateResult::time_us);
  Markup drawings;
  for (const CandidateResult* leader : leaders) {
    drawings += draw(result, leader->config.variant, maps[leader->config.variant], leaders.front()->time_us);
  }
  return markup(
      "<h3>Block × grid</h3>\n<p>Blocks run down and grids across. A cell is the best time in µs over shared "
      "bytes and "
      "streams, as the search saw it; = launches the same as another config, and · has no time.</p>\n"
      "<p>Over the fastest: {}</p>\n<div class=\"maps\">\n{}</div>\n",
      legend(), drawings);
}

}  // namespace redtune::tuner::page
