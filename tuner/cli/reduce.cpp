// redtune reduce
#include <fmt/format.h>

#include <limits>

#include "harness/gpu/reduce_file.hpp"
#include "harness/host/result_text.hpp"
#include "tuner/base/values.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/storage/files.hpp"
#include "tuner/storage/outputs.hpp"

namespace redtune::cli {
namespace {

using Text = const std::string&;

class Reduce {
 public:
  explicit Reduce(CLI::App& app) {
    app.add_option("file", request_.path, "A .npy file, or raw binary with --type")
        ->required()
        ->type_name("FILE");
    add_flag_value(app, "--op", "OP", "The operator; 'redtune list' names them (default sum)",
                   [this](Text text) { request_.op = tuner::parse_operator(text); });
    add_flag_value(
        app, "--layout", "LAYOUT", "whole, rows (over the last axis), columns (over the first) or segments",
        [this](Text text) { layout_ = static_cast<Layout>(tuner::parse_choice(text, layout_names)); });
    add_flag_value(app, "--axes", "LIST", "The axes to reduce, as NumPy's axis: 0,-1",
                   [this](Text text) { request_.axes = tuner::parse_integers(text); });
    app.add_option("--offsets", request_.offsets_path, "The n + 1 offsets of n segments")
        ->type_name("FILE.npy");
    add_flag_value(app, "--type", "TYPE", "The element type of a raw file, or bf16", [this](Text text) {
      request_.type = static_cast<Type>(tuner::parse_choice(text, type_names));
    });
    app.add_flag("--json", json_, R"(Print {"result": [...]})");
    app.add_option("-o,--output", output_, "Write the results as .npy, and print them only with --json")
        ->type_name("FILE.npy");
    add_flag_value(app, "--device", "N", "Which GPU (default 0)", [this](Text text) {
      device_ = static_cast<int>(tuner::parse_count(text, {0, std::numeric_limits<int>::max()}));
    });
    add_flag_value(app, "--streams", "N", "Streams, each with a thread that reads (default: by the cores)",
                   [this](Text text) { streams_ = tuner::parse_stream_count(text); });
    add_flag_value(app, "--chunk", "BYTES", "What a stream takes at a time (default: 1Mi to 4Mi)",
                   [this](Text text) { chunk_bytes_ = tuner::parse_chunk(text); });
  }

  [[nodiscard]] int run() const {
    harness::FileRequest request = request_;
    const Layout implied = request.offsets_path.empty() ? Layout::whole : Layout::segments;
    request.layout = layout_.value_or(request.axes ? Layout::tensor : implied);
    const harness::FileReduction reduction = harness::open_reduction(request);
    if (output_) tuner::check_outputs({{"-o", *output_}}, {request.path, request.offsets_path});
    const std::vector<char> results = harness::reduce_file(reduction, device_, streams_, chunk_bytes_);
    const harness::ResultFormat format = harness::result_format(reduction.op, reduction.type);
    if (output_)
      tuner::write_file_atomically(*output_, results_as_npy(format, results, reduction.result_shape));
    if (json_ || !output_)
      fmt::print("{}", json_ ? results_as_json(format, results) : results_as_text(format, results));
    return 0;
  }

 private:
  harness::FileRequest request_;
  std::optional<Layout> layout_;
  std::optional<std::string> output_;
  bool json_ = false;
  int device_ = 0;
  u32 streams_ = 0;
  u32 chunk_bytes_ = 0;
};

const Registration<Reduce> registration("reduce", "Reduce an array in a file");

}  // namespace
}  // namespace redtune::cli
