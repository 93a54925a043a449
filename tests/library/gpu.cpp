#include "tests/library/gpu.hpp"

#include <fmt/format.h>

#include <cstring>
#include <stdexcept>

#include "tests/kernels/reference.hpp"
#include "tests/library/table.hpp"

namespace redtune::test {

void check(cudaError_t status, std::source_location where) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(
      fmt::format("{}:{}: {}", where.file_name(), where.line(), cudaGetErrorName(status)));
}

Reduce find_call(const Subject& subject, Tuning tuning) {
  for (const Call& call : compiled_calls()) {
    if (call.op == subject.op && call.type == subject.type && call.tuning == tuning) {
      return call.reduce;
    }
  }
  throw std::logic_error("calls.cu does not compile this " + subject.op);
}

void GpuTest::SetUp() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    GTEST_SKIP() << "no GPU: " << cudaGetErrorString(status);
  }
  static const cudaDeviceProp properties = [] {
    cudaDeviceProp found{};
    check(cudaGetDeviceProperties(&found, 0));
    return found;
  }();
  std::memcpy(this_gpu, properties.name, sizeof(this_gpu));
  architecture = compiled_architecture(limits_of(properties).architecture);
}

DeviceBytes::DeviceBytes(u64 size, u64 misalignment_bytes)
    : size_(size), misalignment_bytes_(misalignment_bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, greater<u64>(size + misalignment_bytes, 1)));
  memory_.reset(memory);
  if (misalignment_bytes > 0) check(cudaMemset(memory, 0x7b, misalignment_bytes));
}

void DeviceBytes::write(std::span<const std::byte> bytes, u64 offset) const {
  if (!bytes.empty()) check(cudaMemcpy(data() + offset, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
  check(cudaStreamSynchronize(nullptr));
}

void DeviceBytes::fill(std::span<const std::byte> pattern) const {
  write(pattern);
  for (u64 done = pattern.size(); done < size_; done *= 2) {
    check(cudaMemcpy(data() + done, data(), lesser(done, size_ - done), cudaMemcpyDeviceToDevice));
  }
  check(cudaStreamSynchronize(nullptr));
}

Bytes DeviceBytes::read() const {
  check(cudaDeviceSynchronize());
  Bytes bytes(size_);
  if (size_ > 0) check(cudaMemcpy(bytes.data(), data(), size_, cudaMemcpyDeviceToHost));
  return bytes;
}

DeviceCase::DeviceCase(Case test, Tuning tuning)
    : test_(std::move(test)),
      reduce_(find_call(test_.subject, tuning)),
      input_(test_.input.size(), test_.shift_bytes()),
      offsets_(test_.offsets.size() * test_.problem.offset_bytes),
      output_(written_bytes(test_.problem)) {
  offsets_.write(offset_bytes(test_));
  upload();
}

void DeviceCase::upload() const {
  input_.write(test_.input);
  output_.write(Bytes(output_.size(), std::byte{0x7b}));
}

void DeviceCase::enqueue(Workspace& workspace, cudaStream_t stream) const {
  check(reduce_(test_.problem, buffers(), workspace, stream));
}

void DeviceCase::renew(Random& random) {
  const u64 count = test_.input.size() / test_.subject.traits.element_bytes;
  test_.input = random_input(random, test_.subject, test_.values, count);
  upload();
}

std::string DeviceCase::fault() const {
  const std::string found = mismatch(test_, output());
  return found.empty() ? found : found + "\n  " + describe(test_);
}

Case exact_sum(Random& random, Layout layout, u64 rows, u64 columns) {
  const Subject& subject = subject_of("sum", Type::f32);
  const u32 offset_bytes = layout == Layout::segments ? 4 : 0;
  return random_case(random, subject, {layout, rows, columns, columns, offset_bytes, 0, subject.traits},
                     Values::small_integers);
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

Graph capture(const std::function<void(cudaStream_t)>& work) {
  const Stream stream = make_stream();
  check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
  EXPECT_NO_THROW(work(stream.get()));  // A capture left open would fail the tests that follow.
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream.get(), &graph));
  return {graph, cudaGraphDestroy};
}

GraphExec instantiate(const Graph& graph) {
  cudaGraphExec_t exec = nullptr;
  check(cudaGraphInstantiateWithFlags(&exec, graph.get(), 0));
  return {exec, cudaGraphExecDestroy};
}

void expect_right_replays(const GraphExec& exec, DeviceCase& test, Random& random) {
  const Stream stream = make_stream();
  for (int replay = 0; replay < 3; ++replay) {
    test.renew(random);
    check(cudaGraphLaunch(exec.get(), stream.get()));
    EXPECT_EQ(test.fault(), "") << "replay " << replay;
  }
}

}  // namespace redtune::test
