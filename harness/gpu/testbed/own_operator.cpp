#include "harness/gpu/testbed/own_operator.hpp"

#include <fmt/format.h>

#include "harness/compile/own_units.hpp"
#include "redtune/launch.hpp"
#include "runtime/errors.hpp"

namespace redtune::harness {
namespace {

// In the order of serial_unit.
enum : size_t { describe_kernel, laws_kernel, parts_kernel, states_kernel };

constexpr u32 block_threads = 64;

}  // namespace

OwnOperator::OwnOperator(const Workload& workload, Modules& modules, const Sources& sources,
                         cudaStream_t stream)
    : workload_(workload), stream_(stream), results_(sizeof facts_) {
  const DeviceLimits& device = modules.device();
  OperatorSpec& spec = workload_.own_operator.value();
  binary_ = modules.compile(serial_unit(sources, spec, workload.type, device.architecture));
  module_ = load_module(binary_.get(), 1, device);
  if (!module_.error.empty())
    throw InputError(fmt::format("{} does not compile for {}:\n{}", spec.expression, name_of(workload.type),
                                 module_.error));
  void* facts = results_.data();
  launch(describe_kernel, 1, static_cast<void*>(&facts));
  download(&facts_, sizeof facts_);
  spec.state_bytes = facts_.state_bytes;
  spec.result_bytes = facts_.result_bytes;
  spec.order_free = facts_.order_free;
  fields_ = fields_of(facts_);
  check_laws();
  if (!facts_.named) {
    fmt::print(stderr,
               "redtune: a tuned header applies to {0} only once it has\n"
               "  static constexpr const char* name = \"{0}\";\n",
               workload.op);
  }
}

void OwnOperator::launch(size_t kernel, u64 threads, void* first_argument) {
  if (threads == 0) return;
  cudaKernel_t function = nullptr;
  check(cudaLibraryGetKernel(&function, module_.library.get(), binary_.get().symbols.at(kernel).c_str()));
  void* parameters[] = {first_argument, facts_.op};
  const Launch shape{.grid = {static_cast<u32>(divide_up(threads, block_threads))},
                     .block = {static_cast<u32>(lesser<u64>(threads, block_threads))}};
  check(launch_kernel(function, shape, parameters, stream_));
}

void OwnOperator::download(void* to, u64 bytes) {
  check(cudaMemcpyAsync(to, results_.data(), bytes, cudaMemcpyDeviceToHost, stream_));
  check(cudaStreamSynchronize(stream_));
}

void OwnOperator::check_laws() {
  const std::vector<char> inputs = law_inputs(workload_.type);
  std::vector<char> results(law_result_bytes(facts_));
  states_.reserve(inputs.size());
  results_.reserve(results.size());
  check(cudaMemcpyAsync(states_.data(), inputs.data(), inputs.size(), cudaMemcpyHostToDevice, stream_));
  own::Walk walk{.input = states_.data(), .results = results_.data(), .outputs = law_samples};
  launch(laws_kernel, law_samples, &walk);
  download(results.data(), results.size());
  if (const std::string law = broken_law(workload_.type, fields_, inputs, results); !law.empty())
    throw InputError(fmt::format("{} {}", workload_.op, law));
}

Expected OwnOperator::reference(const Problem& problem, const std::optional<StridedView>& view,
                                const Buffers& buffers) {
  own::Walk walk = walk_of(problem, view);
  Expected expected{std::vector<char>(written_bytes(problem))};
  states_.reserve(walk.outputs * walk.parts * facts_.state_bytes);
  results_.reserve(expected.results.size());
  walk.input = buffers.input;
  walk.offsets = buffers.offsets;
  walk.states = states_.data();
  walk.results = results_.data();
  launch(parts_kernel, walk.outputs * walk.parts, &walk);
  launch(states_kernel, walk.outputs, &walk);
  download(expected.results.data(), expected.results.size());
  for (u64 i = 0; fields_.tolerance > 0 && i < expected.results.size(); i += bytes_of(fields_.type))
    expected.tolerances.push_back(fields_.allowance(&expected.results[i]));
  return expected;
}

}  // namespace redtune::harness
