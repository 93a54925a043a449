// The groups of flags that commands share. CLI11 keeps the addresses of their members, so they stay in place.
#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>
#include <vector>

#include "harness/measurer.hpp"
#include "tuner/input/axes.hpp"
#include "tuner/input/request.hpp"

namespace redtune::cli {

// One flag for each of tuner::workload_keys, and --suite.
class WorkloadFlags {
 public:
  explicit WorkloadFlags(CLI::App& app);
  [[nodiscard]] bool given() const { return suite_.has_value() || !fields_.empty(); }
  [[nodiscard]] std::vector<tuner::Request> requests() const;
  [[nodiscard]] std::string suite_file() const { return suite_.value_or(""); }

 private:
  tuner::WorkloadFields fields_;
  std::optional<std::string> suite_;
};

// --variant, --block, --grid, --smem, --streams, --chunk and --config.
class SpaceFlags {
 public:
  explicit SpaceFlags(CLI::App& app);
  [[nodiscard]] const tuner::Axes& axes() const { return axes_; }

 private:
  tuner::Axes axes_;
};

// --device, --cache, --seed, --kernel-dir and --launch-timeout.
class CommonFlags {
 public:
  enum class Gpus { one, one_or_all };
  explicit CommonFlags(CLI::App& app, Gpus gpus = Gpus::one);
  [[nodiscard]] bool all_devices() const { return all_devices_; }
  [[nodiscard]] const harness::Settings& settings() const { return settings_; }

 private:
  harness::Settings settings_;
  bool all_devices_ = false;
};

// Adds a flag whose text goes to `take` during parsing. An InputError from it gets the flag's name in front.
CLI::Option* add_flag_value(CLI::App& app, const std::string& name, const std::string& value_name,
                            const std::string& help, const std::function<void(const std::string&)>& take);

// --namespace, for a generated header. Sets `name` to the default at once.
CLI::Option* add_namespace_flag(CLI::App& app, std::string& name);

}  // namespace redtune::cli
