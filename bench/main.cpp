// redtune-bench REPORT.json [--benchmark_*]
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>

#include "bench/cases.hpp"
#include "harness/gpu.hpp"
#include "runtime/errors.hpp"
#include "tuner/cli/report_defaults.hpp"
#include "tuner/output/benchmark_cases.hpp"
#include "tuner/storage/report_json.hpp"
#include "tuner/worker/serve.hpp"
#include "tuner/worker/supervisor.hpp"

namespace redtune::bench {
namespace {

// A sample costs far more than the time that it reports, so Google's default of 0.5 s would take many seconds
// for each short kernel. A flag of the user's comes later, and wins.
constexpr const char* default_min_time = "--benchmark_min_time=0.002" REDTUNE_MIN_TIME_UNIT;

// Returns whether the cases are only to be listed.
bool pass_to_google(std::vector<std::string> words) {
  words.insert(words.begin(), {"redtune-bench", default_min_time});
  // Google Benchmark keeps the first pointer.
  static const std::vector<std::string> kept = std::move(words);
  std::vector<char*> pointers;
  pointers.reserve(kept.size());
  for (const std::string& word : kept) pointers.push_back(const_cast<char*>(word.c_str()));
  int count = static_cast<int>(pointers.size());
  benchmark::Initialize(&count, pointers.data());
  if (count > 1) throw InputError(fmt::format("unknown argument {} (see --help)", pointers[1]));
  return std::ranges::any_of(kept, [](const std::string& word) {
    return word == "--benchmark_list_tests" || word == "--benchmark_list_tests=true";
  });
}

int run(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "worker") tuner::serve(harness::open_gpu);

  CLI::App app(
      "Runs a report's winners, the library's defaults, CUB, Thrust and the floor under Google Benchmark.",
      "redtune-bench");
  std::string file;
  app.add_option("report", file, "A report from redtune tune or sweep")->type_name("REPORT.json")->required();
  const cli::CommonFlags common(app);
  cli::default_to_report(app);
  app.allow_extras()->footer(
      "Google Benchmark's --benchmark_* flags work too; --benchmark_list_tests needs no GPU.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  const bool only_listing = pass_to_google(app.remaining());

  const tuner::Report report = tuner::read_report(file);
  const harness::Settings settings = cli::settings_for(app, common, report.environment);
  const auto measurer = only_listing ? nullptr : tuner::open_worker(settings);
  const Cases cases(report, measurer.get());
  if (measurer) {
    for (const auto& [key, value] :
         tuner::benchmark_context(measurer->machine().device, settings.warm_cache, false)) {
      benchmark::AddCustomContext(key, value);
    }
  }
  return benchmark::RunSpecifiedBenchmarks() == 0 ? 2 : cases.exit_status();
}

}  // namespace
}  // namespace redtune::bench

int main(int argc, char** argv) {
  try {
    return redtune::bench::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "redtune-bench: {}\n", error.what());
    return dynamic_cast<const redtune::InputError*>(&error) != nullptr ? 2 : 3;
  }
}
