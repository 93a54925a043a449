// redtune check
#include "tuner/check/check.hpp"

#include <fmt/format.h>

#include "harness/compile/own_units.hpp"
#include "harness/user/kernel_plan.hpp"
#include "runtime/compile/toolkit.hpp"
#include "runtime/errors.hpp"
#include "tuner/check/check_cases.hpp"
#include "tuner/check/sanitizer.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/input/spec_file.hpp"
#include "tuner/run/own_kernel.hpp"
#include "tuner/search/precompile.hpp"
#include "tuner/worker/session.hpp"

namespace redtune::cli {
namespace {

using Text = const std::string&;

// What can be said without a GPU. As with one, a config that does not compile is no error if another does.
void check_any_compiles(const harness::KernelSpec& spec, const tuner::Axes& axes,
                        const tuner::CheckOptions& options) {
  constexpr size_t most_compiles = 8;
  constexpr DeviceLimits h100 = {90, 132, 1024, {1024, 1024, 64}, {0x7fffffff, 65535, 65535}, 227 << 10};
  std::vector<std::string> notes;
  std::map<std::string, std::string> errors;  // By definitions.
  for (const harness::Probe& probe : tuner::check_cases(spec, axes, h100, options, notes)) {
    const std::string definitions =
        harness::plan_kernel(spec, probe.config, probe.extent, h100).passes.at(0).definitions;
    if (errors.size() == most_compiles || errors.contains(definitions)) continue;
    try {
      harness::check_compiles(spec, definitions);
      return;
    } catch (const InputError& error) {
      errors[definitions] = error.what();
    }
  }
  throw InputError(errors.begin()->second);
}

class Check {
 public:
  explicit Check(CLI::App& app) : space_(app), common_(app) {
    app.add_option("kernel", file_,
                   "The kernel's JSON spec, or a case: FILE.cu or FILE.so, then perhaps :NAME")
        ->type_name("KERNEL")
        ->required();
    app.add_option("--shape", shapes_, "Also try this input: 1000, or 480x640; may be repeated")
        ->type_name("SHAPE")
        ->allow_extra_args(false);
    app.add_option("--input", input_, "Also try the elements of this .npy or raw file")->type_name("FILE");
    app.add_flag("--all", all_, "Try every config of a large space, not a sample");
    app.add_flag("--no-sanitizer", no_sanitizer_, "Do not run compute-sanitizer");
    for (const char* name : {"--variant", "--streams", "--config", "--cache", "--seed", "--kernel-dir"})
      app.remove_option(app.get_option(name));
  }

  [[nodiscard]] int run() const {
    const tuner::KernelFile file = tuner::read_kernel_file(file_);
    tuner::CheckOptions options;
    if (all_) options.most_configs = std::numeric_limits<size_t>::max();
    for (Text shape : shapes_)
      options.more_inputs.push_back(
          harness::extent_of(tuner::parse_request({{"kernel", file_}, {"shape", shape}}).workload));
    if (!input_.empty()) {
      options.input_file = input_;
      options.file_extent =
          harness::extent_of(tuner::parse_request({{"kernel", file_}, {"input", input_}}).workload);
    }

    tuner::worker::Session session(common_.settings(), {});
    const tuner::Axes axes = tuner::kernel_axes(file.axes, space_.axes());
    DeviceLimits device;
    try {
      device = session.machine().device.limits;
    } catch (const CannotMeasure&) {
      if (!file.spec.as_case) check_any_compiles(file.spec, axes, options);
      throw;
    }
    options.compile_ahead = [&](const std::set<std::string>& definitions) {
      tuner::precompile(file.spec, definitions, device.architecture, tuner::unlimited);
    };
    if (!no_sanitizer_) {
      options.sanitize = tuner::Sanitizer{toolkit_program("compute-sanitizer"),
                                          {std::filesystem::read_symlink("/proc/self/exe"), "probe"},
                                          common_.settings()};
    }
    const tuner::CheckResult result = tuner::check_kernel(session, file.spec, axes, device, options);
    fmt::print("{}", tuner::render_check(file.spec, result, device));
    return result.failure ? 1 : 0;
  }

 private:
  SpaceFlags space_;
  CommonFlags common_;
  std::string file_;
  std::vector<std::string> shapes_;
  std::string input_;
  bool all_ = false;
  bool no_sanitizer_ = false;
};

const Registration<Check> registration("check",
                                       "Find out whether a kernel of your own is right, and why not");

}  // namespace
}  // namespace redtune::cli
