// Says which config a call would use on the current GPU, and why. Nothing is launched. docs/library.md
// describes it.
#pragma once

#include "redtune/batch.cuh"
#include "redtune/choice.hpp"
#include "redtune/host.cuh"

namespace redtune {
namespace detail {

template <class Table, Layout L, class Op, class T, Entry E>
cudaError_t explain_selection(const Selector& selector, const Buffers& buffers, Choice& choice) {
  Selection selection;
  REDTUNE_TRY(select_config(selector, buffers, selection));
  choice = choice_of<Table, L, Op, T, E>(selection.planned.config, selection.row, selection.refusals,
                                         selector.query);
  return cudaSuccess;
}

inline cudaError_t explain_empty(Choice& choice) {
  choice = {{}, nullptr, "no config, since the call has no output"};
  return cudaSuccess;
}

// As check_input, but a tensor's flaw is named.
template <Layout L, class T>
cudaError_t explain_input(const Input<L, T>& input, const Problem& problem, Choice& choice) {
  if constexpr (L == Layout::tensor) choice = {{}, nullptr, flaw_in(input.view)};
  return check_input(problem, {input.data, input.offsets});
}

}  // namespace detail

// For reduce and reduce_to_host.
template <class Configs = Defaults, class Op, Layout L, class T, class Table = detail::TableOf<Configs>>
cudaError_t explain(const Op& /*op*/, const Input<L, T>& input, Choice& choice) {
  const Problem problem = detail::problem_of<Op>(input);
  const Buffers buffers{input.data, input.offsets};
  REDTUNE_TRY(detail::explain_input(input, problem, choice));
  if (output_count(problem) == 0) return detail::explain_empty(choice);
  detail::Gpu* gpu = nullptr;
  REDTUNE_TRY(detail::Gpu::current(gpu));
  return detail::explain_selection<Table, L, Op, T, detail::Entry::device>(
      detail::device_selector<Table, L, Op, T>(*gpu, problem), buffers, choice);
}

// For reduce_from_host. The kernel is that of the first chunk.
template <class Configs = Defaults, class Op, Layout L, class T, class Table = detail::TableOf<Configs>>
cudaError_t explain_from_host(const Op& /*op*/, const Input<L, T>& input, Choice& choice,
                              HostOptions options = {}) {
  detail::HostTask task;
  task.problem = detail::problem_of<Op>(input);
  task.buffers = {input.data, input.offsets};
  REDTUNE_TRY(detail::explain_input(input, task.problem, choice));
  if (output_count(task.problem) == 0) return detail::explain_empty(choice);
  detail::Gpu* gpu = nullptr;
  const TunedRow* row = nullptr;
  REDTUNE_TRY((detail::choose_for_host<Table, L, Op, T>(task, options, gpu, row)));
  REDTUNE_TRY(detail::settle_pipeline(task));

  Chunker chunker(task.problem, input.offsets, task.chunk_bytes);
  const Problem part = chunker.problem_of(chunker.next().value_or(Chunk{}));
  detail::ChunkLaunch launch;
  REDTUNE_TRY(detail::select_for_chunk(task, part, gpu->limits, {}, launch));
  Config config = launch.planned.config;
  config.streams = task.streams;
  config.chunk_bytes = task.chunk_bytes;
  // Such a row still gives the streams and the chunk size.
  detail::Refusals refusals;
  if (!launch.refusal.empty()) refusals.emplace_back(row, launch.refusal);
  choice = detail::choice_of<Table, L, Op, T, detail::Entry::host>(config, row, refusals,
                                                                   {task.problem, gpu->name, task.memory});
  return cudaSuccess;
}

// For reduce_batch. The config is that of the first launch.
template <class Configs = Defaults, class Op, class T, class Table = detail::TableOf<Configs>>
cudaError_t explain_batch(const Op& /*op*/, const Input<Layout::whole, T>* arrays, u64 count,
                          Choice& choice) {
  std::vector<ArrayEntry> batch;
  detail::Query query;
  REDTUNE_TRY(detail::list_arrays<Op>(arrays, count, batch, query));
  if (count == 0) return detail::explain_empty(choice);
  detail::Gpu* gpu = nullptr;
  REDTUNE_TRY(detail::Gpu::current(gpu));
  const Problem group = group_arrays(batch).front().problem(traits_of<Bound<Op, T>, T>());
  return detail::explain_selection<Table, Layout::whole, Op, T, detail::Entry::batch>(
      detail::batch_selector<Table, Op, T>(*gpu, query, group), {}, choice);
}

}  // namespace redtune
