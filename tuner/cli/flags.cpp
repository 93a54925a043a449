#include "tuner/cli/flags.hpp"

#include <limits>

#include "tuner/base/values.hpp"
#include "tuner/input/suite.hpp"
#include "tuner/input/taken_names.hpp"
#include "tuner/output/header.hpp"

namespace redtune::cli {

using Text = const std::string&;

CLI::Option* add_flag_value(CLI::App& app, Text name, Text value_name, Text help,
                            const std::function<void(Text)>& take) {
  const auto take_named = [name, take](Text text) { in_context(name, [&] { take(text); }); };
  return app.add_option_function<std::string>(name, take_named, help)->type_name(value_name);
}

CLI::Option* add_namespace_flag(CLI::App& app, std::string& name) {
  name = "tuned";
  return add_flag_value(app, "--namespace", "NAME", "The header's namespace (default tuned)",
                        [&name](Text text) {
                          name = tuner::parse_namespace(text);
                          tuner::check_not_taken(name);
                        });
}

WorkloadFlags::WorkloadFlags(CLI::App& app) {
  CLI::Option* suite =
      add_flag_value(app, "--suite", "FILE", "A JSON file of workloads, 'default' or 'tensors'",
                     [this](Text text) { suite_ = text; });
  suite->group("Workload");
  for (const tuner::WorkloadKey& key : tuner::workload_keys) {
    const std::string name = key.name;
    add_flag_value(app, "--" + name, key.value_name, key.help,
                   [this, name](Text text) { fields_[name] = text; })
        ->group("Workload")
        ->excludes(suite);
  }
}

std::vector<tuner::Request> WorkloadFlags::requests() const {
  if (suite_) return tuner::read_suite(*suite_);
  return {tuner::parse_request(fields_)};
}

SpaceFlags::SpaceFlags(CLI::App& app) {
  constexpr const char* group =
      "Space (an axis that is not given gets values suited to the GPU and the workload)";
  const auto add_axis = [&app](Text name, Text help, auto& values, auto parse) {
    add_flag_value(app, name, "LIST", help, [&values, parse](Text text) { values = parse(text); })
        ->multi_option_policy(CLI::MultiOptionPolicy::Join)
        ->delimiter(',')
        ->group(group);
  };
  add_axis("--variant", "Kernel variants; 'redtune list' names them", axes_.variants, tuner::parse_variants);
  add_axis("--block", "Block shapes: 256,32x8,8x8x4", axes_.blocks, tuner::parse_blocks);
  add_axis("--grid", "Blocks in all, per multiprocessor, or one a tile: 132,2sm,cover", axes_.grids,
           tuner::parse_grids);
  add_axis("--smem", "Dynamic shared bytes a block: 0,32Ki", axes_.shared_bytes, tuner::parse_shared_bytes);
  add_axis("--streams", "Stream counts: 1,2,4", axes_.streams, tuner::parse_streams);
  add_axis("--chunk", "Host data: bytes that a stream takes at a time: 1Mi,4Mi", axes_.chunk_bytes,
           tuner::parse_chunks);
  const auto take_configs = [this](const std::vector<std::string>& texts) {
    for (Text text : texts)
      axes_.configs.push_back(in_context("--config", [&] { return tuner::parse_config(text); }));
  };
  app.add_option_function<std::vector<std::string>>(
         "--config", take_configs, "One config, such as \"tagged block 256 grid 4sm\"; may be repeated")
      ->type_name("CONFIG")
      ->group(group);
}

CommonFlags::CommonFlags(CLI::App& app, Gpus gpus) {
  const auto add = [&app](Text name, Text value_name, Text help, const std::function<void(Text)>& take) {
    return add_flag_value(app, name, value_name, help, take)->group("Measuring");
  };
  add("--device", gpus == Gpus::one ? "N" : "N|all", "Which GPU (default 0)", [this, gpus](Text text) {
    all_devices_ = gpus == Gpus::one_or_all && tuner::normalized(text) == "all";
    if (all_devices_) return;
    settings_.device = static_cast<int>(tuner::parse_count(text, {0, std::numeric_limits<int>::max()}));
  });
  add("--cache", "cold|warm", "Whether the input is in L2 when a launch starts (default cold)",
      [this](Text text) {
        constexpr std::array<std::string_view, 2> states = {"cold", "warm"};
        settings_.warm_cache = tuner::parse_choice(text, states) == 1;
      });
  add("--seed", "N", "Seeds the data and the order of samples (default 1)",
      [this](Text text) { settings_.seed = tuner::parse_count(text); });
  add("--kernel-dir", "DIR", "Kernel headers that replace the built-in ones", [this](Text text) {
    settings_.kernel_dirs = {text};
  })->check(CLI::Validator(CLI::ExistingDirectory).description(""));
  add("--launch-timeout", "TIME", "When a launch counts as hung (default: scaled to the workload)",
      [this](Text text) { settings_.launch_timeout_s = tuner::parse_duration_s(text); });
}

}  // namespace redtune::cli
