// The process that builds and loads a case, to say what it is; see tuner/input/case_file.hpp.
#include "harness/compile/case_build.hpp"
#include "runtime/errors.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/json/dump.hpp"
#include "tuner/json/harness_fields.hpp"
#include "tuner/storage/files.hpp"

namespace redtune::cli {
namespace {

class Describe {
 public:
  explicit Describe(CLI::App& app) {
    app.add_option("answer", answer_)->required();
    app.add_option("file", file_)->required();
    app.add_option("name", name_);
  }

  [[nodiscard]] int run() const {
    tuner::json::Output answer;
    try {
      const harness::KernelSpec spec = harness::read_case(file_, name_);
      answer = tuner::json::Writer::write(spec);
      // What a report leaves out.
      answer["key"] = spec.as_case.value().key;
      answer["required"] = spec.required;
      answer["max_error"] = spec.max_error;
    } catch (const InputError& error) {
      answer["input_error"] = error.what();
    } catch (const std::exception& error) {
      answer["cannot_measure"] = error.what();
    }
    tuner::write_file_atomically(answer_, tuner::json::dump_compact(answer));
    return 0;
  }

 private:
  std::string answer_;
  std::string file_;
  std::string name_;
};

const Registration<Describe> registration("describe", "");

}  // namespace
}  // namespace redtune::cli
