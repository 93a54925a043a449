// redtune check
#include "tuner/check/check.hpp"

#include <fmt/format.h>

#include "harness/user/kernel_plan.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/input/spec_file.hpp"
#include "tuner/run/own_kernel.hpp"
#include "tuner/search/precompile.hpp"
#include "tuner/worker/session.hpp"

namespace redtune::cli {
namespace {

using Text = const std::string&;

class Check {
 public:
  explicit Check(CLI::App& app) : space_(app), common_(app) {
    app.add_option("kernel", file_, "The kernel's spec")->type_name("KERNEL.json")->required();
    app.add_option("--shape", shapes_, "Also try this input: 1000, or 480x640; may be repeated")
        ->type_name("SHAPE")
        ->allow_extra_args(false);
    app.add_option("--input", input_, "Also try the elements of this .npy or raw file")->type_name("FILE");
    app.add_flag("--all", all_, "Try every config of a large space, not a sample");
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
    const DeviceLimits device = session.machine().device.limits;
    options.compile_ahead = [&](const std::set<std::string>& definitions) {
      tuner::precompile(file.spec, definitions, device.architecture, tuner::unlimited);
    };
    const tuner::CheckResult result = tuner::check_kernel(
        session, file.spec, tuner::kernel_axes(file.axes, space_.axes()), device, options);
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
};

const Registration<Check> registration("check",
                                       "Find out whether a kernel of your own is right, and why not");

}  // namespace
}  // namespace redtune::cli
