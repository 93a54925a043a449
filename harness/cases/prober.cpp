#include "harness/cases/prober.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace redtune::harness {
namespace {

Experiment::Memory memory_of(const BoundCase& bound) {
  return {bound.placement.input_bytes(), bound.placement.scratch_bytes(), bound.placement.zones()};
}

std::vector<Hardware::Enqueue> launch_of(const BoundCase& bound, char* inputs, char* scratch) {
  return {[&bound, addresses = bound.placement.addresses(inputs, scratch)](void* stream) {
    bound.loaded.launch(bound.extent, bound.axes, addresses, stream);
  }};
}

// One reduction of one input gets the data and the tolerances of a spec's kernel.
class ReductionCase final : public ReductionExperiment {
 public:
  ReductionCase(Hardware& hardware, const Probe& probe, const BoundCase& bound, AnswerCache& answers)
      : ReductionExperiment(hardware, probe, memory_of(bound), bound.placement.output_zone(), answers,
                            Input::watched),
        bound_(bound) {}

 private:
  std::vector<Hardware::Enqueue> start() override { return launch_of(bound_, input_, scratch_); }

  const BoundCase& bound_;
};

class FunctionCase final : public Experiment {
 public:
  FunctionCase(Hardware& hardware, const Probe& probe, const BoundCase& bound, HostReferences& references)
      : Experiment(hardware, probe, memory_of(bound), Input::watched),
        bound_(bound),
        references_(references) {
    // The floats come first among the types, so this is one if any output is.
    observation_.output_type = Type::other;
    for (const DeclaredBuffer& buffer : bound.declared.buffers) {
      if (buffer.expected) observation_.output_type = std::min(observation_.output_type, buffer.type);
    }
  }

 private:
  std::vector<Hardware::Enqueue> start() override { return launch_of(bound_, input_, scratch_); }

  std::string load(Data data) override {
    if (!is_repeat())
      reference_ =
          references_.load(hardware_, bound_, data, input_,
                           data.kind == Data::Kind::file ? std::span(file_) : std::span<const char>());
    for (const auto& [index, buffer] : std::views::enumerate(bound_.declared.buffers)) {
      if (buffer.use != BufferUse::input_output) continue;
      hardware_.copy(scratch_ + bound_.placement.zone(index).offset,
                     input_ + bound_.placement.input_offset(index), buffer.bytes());
    }
    return reference_->data;
  }

  Reading read(const char* scratch) override {
    Reading reading = read_outputs(bound_, *reference_, scratch);
    reading.written =
        reading.flaw.empty() || std::ranges::all_of(reference_->outputs, [&](const ExpectedOutput& output) {
          return is_written(bound_.placement.zone(output.buffer), scratch);
        });
    return reading;
  }

  const BoundCase& bound_;
  HostReferences& references_;
  std::shared_ptr<const HostReference> reference_;
};

// describe_case saw only the outline.
void check_follows_outline(const BoundCase& bound) {
  const auto kinds = [](const Declaration& declared) {
    std::vector<std::tuple<BufferUse, Type, bool, bool>> all;
    all.reserve(declared.buffers.size());
    for (const DeclaredBuffer& buffer : declared.buffers)
      all.emplace_back(buffer.use, buffer.is_scratch() ? Type::other : buffer.type, buffer.given,
                       buffer.expected);
    return all;
  };
  bool follows = bound.declared.launches == 1 && kinds(bound.declared) == kinds(bound.loaded.outline());
  if (follows && bound.spec.as_case->is_reduction) {
    const Problem problem = problem_of(bound.spec, bound.extent);
    const u64 results = output_count(problem) * operator_row(bound.spec.op).values();
    follows = std::ranges::all_of(bound.declared.buffers, [&](const DeclaredBuffer& buffer) {
      return buffer.is_scratch() || buffer.count() == (buffer.expected ? results : bound.extent.elements());
    });
  }
  if (follows) return;
  throw InputError(
      fmt::format("the case {}: on {}x{} elements it has other buffers, expectations or launches than "
                  "on {}x{}; declare them always, and let only their sizes change",
                  bound.spec.kernel, bound.extent.rows, bound.extent.columns, outline_extent.rows,
                  outline_extent.columns));
}

}  // namespace

std::expected<BoundCase, Outcome> CaseProber::bind(const KernelSpec& spec, const Candidate& config,
                                                   Extent extent, u64 gap_bytes) {
  const KernelPlan plan = plan_kernel(spec, config, extent, device_);
  if (!plan.refusal.empty()) return std::unexpected(Outcome{Status::refused, plan.refusal});
  const std::string& macros = plan.passes.front().definitions;
  const std::string key = fmt::format("{} {} {}", spec.as_case->key, spec.kernel, macros);
  if (!builds_.contains(key)) builds_.emplace(key, load_(spec, macros));
  const auto& build = builds_.at(key);
  if (!build) return std::unexpected(Outcome{Status::compile_failed, build.error()});
  Definitions axes = parse_definitions(config.parameters);
  Declaration declared = build->declare(extent, axes);
  if (!declared.refusal.empty()) return std::unexpected(Outcome{Status::refused, declared.refusal});
  Placement placement(declared, gap_bytes);
  BoundCase bound = {spec, *build, extent, std::move(axes), std::move(declared), std::move(placement)};
  check_follows_outline(bound);
  return bound;
}

Observation CaseProber::probe(const Probe& probe, double timeout_s) {
  const auto bound = bind(probe.spec, probe.config, probe.extent, Experiment::margin_bytes);
  if (!bound) return {bound.error().status, bound.error().reason};
  if (probe.launches.empty()) return {};
  Observation seen = probe.spec.as_case->is_reduction
                         ? ReductionCase(hardware_, probe, *bound, answers_).run(timeout_s)
                         : FunctionCase(hardware_, probe, *bound, references_).run(timeout_s);
  if (seen.input_changed)
    return {Status::wrong, "it wrote to an input; if that is meant, call it input_output"};
  return seen;
}

}  // namespace redtune::harness
