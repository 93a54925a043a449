// The process in which a user's kernels are compiled ahead; see tuner/search/precompile.hpp.
#include <sys/prctl.h>

#include <csignal>

#include "harness/compile/case_build.hpp"
#include "harness/compile/own_units.hpp"
#include "runtime/compile/cache.hpp"
#include "runtime/errors.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/input/spec_file.hpp"
#include "tuner/search/precompile.hpp"

namespace redtune::cli {
namespace {

class Compile {
 public:
  explicit Compile(CLI::App& app) {
    tuner::use_compile_command();
    app.add_option("spec", file_)->required();
    app.add_option("architecture", architecture_)->required();
    app.add_option("definitions", definitions_);
  }

  [[nodiscard]] int run() const {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const std::filesystem::path folder = default_cache_folder();
    if (folder.empty()) return 0;
    try {
      const harness::KernelSpec spec = tuner::read_kernel_file(file_).spec;
      if (spec.as_case) {
        for (const std::string& text : definitions_) std::ignore = harness::build_case(spec, text);
        return 0;
      }
      const harness::KernelSource source(spec);
      for (const std::string& text : definitions_) compile_cached(source.unit(text, architecture_), folder);
    } catch (const InputError&) {
      return 2;  // The worker will say it, once.
    } catch (const CannotMeasure&) {
      return 3;
    }
    return 0;
  }

 private:
  std::string file_;
  u32 architecture_ = 0;
  std::vector<std::string> definitions_;
};

const Registration<Compile> registration("compile", "");

}  // namespace
}  // namespace redtune::cli
