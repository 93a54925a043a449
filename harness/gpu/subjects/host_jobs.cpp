#include "harness/gpu/subjects/host_jobs.hpp"

#include "harness/gpu/testbed/fill.hpp"

namespace redtune::harness {
namespace {

void copy(const void* to, const void* from, u64 bytes, cudaStream_t stream) {
  if (bytes > 0) check(cudaMemcpyAsync(const_cast<void*>(to), from, bytes, cudaMemcpyDefault, stream));
}

}  // namespace

u64 HostJobs::shift_bytes() const {
  return u64{testbed_.workload().misalign} * testbed_.problem().traits.element_bytes;
}
u64 HostJobs::input_bytes() const {
  return extent_of(testbed_.problem()) * testbed_.problem().traits.element_bytes;
}
u64 HostJobs::offsets_bytes() const {
  return (testbed_.problem().rows + 1) * testbed_.problem().offset_bytes;
}

const char* HostJobs::input() const {
  return (testbed_.workload().memory == Memory::pinned ? pinned_.data() : pageable_.data()) + shift_bytes();
}

void HostJobs::refresh(cudaStream_t stream) {
  check(cudaStreamSynchronize(stream));  // An earlier job's results may still be on their way to the testbed.
  const u64 result_bytes = written_bytes(testbed_.problem());
  results_.reserve(result_bytes + 1);
  std::memset(results_.data(), 0xa5, result_bytes);
  if (copied_upload_ == testbed_.uploads()) return;
  const u64 bytes = shift_bytes() + input_bytes();
  pinned_.reserve(bytes + 1);
  offsets_.reserve(offsets_bytes());
  copy(pinned_.data() + shift_bytes(), testbed_.buffers().input, input_bytes(), stream);
  copy(offsets_.data(), testbed_.buffers().offsets, offsets_bytes(), stream);
  check(cudaStreamSynchronize(stream));
  if (testbed_.workload().memory == Memory::pageable)
    pageable_.assign(pinned_.data(), pinned_.data() + bytes);
  copied_upload_ = testbed_.uploads();
}

// These write to the testbed only the bytes that it holds already.
void HostJobs::copy_in(const char* from, u64 bytes, cudaStream_t stream) const {
  copy(testbed_.buffers().input, from, bytes, stream);
  copy(testbed_.buffers().offsets, offsets_.data(), offsets_bytes(), stream);
}

void HostJobs::copy_out(cudaStream_t stream) const {
  copy(results_.data(), testbed_.buffers().output, written_bytes(testbed_.problem()), stream);
}

// Makes a blocking job of `enqueue`. It starts after the start event, and has ended before the stop event.
Job HostJobs::blocking_job(std::function<void(cudaStream_t)> enqueue) {
  Job job{.blocks = true};
  job.prepare = [this](cudaStream_t stream) { refresh(stream); };
  job.enqueue = [enqueue = std::move(enqueue)](cudaStream_t stream) {
    check(cudaStreamSynchronize(stream));
    enqueue(stream);
    check(cudaStreamSynchronize(stream));
  };
  return job;
}

Job HostJobs::for_task(detail::HostTask task, const Config& config) {
  task.config = config;
  int ordinal = 0;
  check(cudaGetDevice(&ordinal));
  Job job = blocking_job([this, task, ordinal](cudaStream_t /*stream*/) mutable {
    task.buffers = {input(), offsets_.data(), results_.data()};
    check(detail::run_host_task(task, ordinal, device_, workspace_));
  });
  job.finish_on_host = [this](cudaStream_t stream) {
    copy(testbed_.buffers().output, results_.data(), written_bytes(testbed_.problem()), stream);
    return 0.0;
  };
  return job;
}

Job HostJobs::around(Job peer) {
  if (peer.outcome.status != Status::ok) return peer;
  Job job =
      blocking_job([this, enqueue = peer.enqueue, on_device = !peer.finish_on_host](cudaStream_t stream) {
        copy_in(input(), input_bytes(), stream);
        enqueue(stream);
        if (on_device) copy_out(stream);
      });
  job.finish_on_host = peer.finish_on_host;
  job.checked = peer.checked;
  return job;
}

Job HostJobs::floor() {
  Job job = blocking_job([this](cudaStream_t stream) {
    const Problem& problem = testbed_.problem();
    copy_in(pinned_.data() + shift_bytes(), element_count(problem) * problem.traits.element_bytes, stream);
  });
  job.checked = false;
  return job;
}

}  // namespace redtune::harness
