#include <algorithm>
#include <cctype>

#include "tuner/output/page/sections.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/metrics.hpp"

namespace redtune::tuner::page {
namespace {

constexpr size_t max_reasons = 6;  // For each verdict.

struct Reason {
  const CandidateResult* example = nullptr;
  size_t count = 0;
};

// The reason less its variant and its numbers, so that one cause makes one row.
std::string gist_of(const CandidateResult& candidate) {
  if (candidate.verdict == Verdict::equivalent) return "";
  std::string_view reason = candidate.reason;
  if (reason.starts_with(candidate.config.variant)) reason.remove_prefix(candidate.config.variant.size());
  std::string gist(reason);
  std::erase_if(gist, [](unsigned char c) { return std::isalpha(c) == 0 || c == 'x'; });
  return gist;
}

void add_rows(std::vector<Row>& rows, const WorkloadResult& result, Verdict verdict) {
  std::map<std::string, Reason> by_gist;
  for (const CandidateResult& candidate : result.candidates) {
    if (candidate.verdict == verdict)
      ++by_gist.try_emplace(gist_of(candidate), Reason{&candidate}).first->second.count;
  }
  std::vector<Reason> reasons;
  reasons.reserve(by_gist.size());
  for (const auto& [gist, reason] : by_gist) reasons.push_back(reason);
  std::ranges::stable_sort(reasons, std::greater(), &Reason::count);
  reasons.resize(std::min(reasons.size(), max_reasons));
  const char* style = verdict >= Verdict::compile_failed ? "failure" : "";
  size_t rest = count_verdict(result, verdict);
  for (const auto& [example, count] : reasons) {
    rows.push_back({{std::to_string(count), name_of(verdict),
                     markup("{}<small>{}</small>", example->reason, describe(example->config))},
                    style});
    rest -= count;
  }
  if (rest != 0) rows.push_back({{std::to_string(rest), name_of(verdict), "others, not listed"}, style});
}

}  // namespace

Markup rejected_section(const WorkloadResult& result) {
  std::vector<Row> rows;
  // The gravest first.
  for (size_t verdict = verdict_names.size() - 1; verdict > 0; --verdict) {
    add_rows(rows, result, static_cast<Verdict>(verdict));
  }
  Markup section = markup("<h3>Configs without a time</h3>\n");
  if (rows.empty()) return section += markup("<p>None.</p>\n");
  return section += table({{"configs", true}, {"verdict"}, {"reason, for example"}}, rows);
}

}  // namespace redtune::tuner::page
