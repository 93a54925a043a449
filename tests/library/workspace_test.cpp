// Streams, host threads and graphs.
#include <atomic>
#include <future>

#include "tests/library/gpu.hpp"

namespace {
std::atomic<int> allocations = 0;
}

// The linker sends this program's calls of cudaMalloc here.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" cudaError_t __real_cudaMalloc(void** memory, size_t bytes);
extern "C" cudaError_t __wrap_cudaMalloc(void** memory, size_t bytes) {
  ++allocations;
  return __real_cudaMalloc(memory, bytes);
}
// NOLINTEND(readability-identifier-naming)

namespace redtune::test {
namespace {

class SharedWorkspace : public GpuTest {
 protected:
  // Shapes for which many blocks make one output, and so need scratch.
  std::vector<DeviceCase> one_of_each_layout() {
    std::vector<DeviceCase> cases;
    cases.emplace_back(exact_sum(random, Layout::whole, 1, 200003));
    cases.emplace_back(exact_sum(random, Layout::rows, 3, 60001));
    cases.emplace_back(exact_sum(random, Layout::columns, 2001, 100));
    cases.emplace_back(exact_sum(random, Layout::segments, 7, 200003));
    return cases;
  }

  static void enqueue_all(const std::vector<DeviceCase>& cases, Workspace& scratch, cudaStream_t stream) {
    for (const DeviceCase& test : cases) test.enqueue(scratch, stream);
  }

  static void expect_right(const std::vector<DeviceCase>& cases) {
    for (const DeviceCase& test : cases) EXPECT_EQ(test.fault(), "");
  }

  // `enqueue` runs on four host threads at once, each with its own data.
  void expect_right_on_threads(const std::function<void(const std::vector<DeviceCase>&)>& enqueue) {
    std::vector<std::vector<DeviceCase>> sets(4);
    for (auto& set : sets) set = one_of_each_layout();
    std::vector<std::future<void>> threads;
    threads.reserve(sets.size());
    for (const auto& set : sets) threads.push_back(std::async(std::launch::async, enqueue, std::cref(set)));
    for (auto& thread : threads) thread.get();
    for (const auto& set : sets) expect_right(set);
  }
};

TEST_F(SharedWorkspace, ServesTwoStreamsAtOnce) {
  const Stream streams[] = {make_stream(), make_stream()};
  const std::vector<DeviceCase> sets[] = {one_of_each_layout(), one_of_each_layout()};
  for (int i = 0; i < 40; ++i) enqueue_all(sets[i % 2], workspace, streams[i % 2].get());
  for (const auto& set : sets) expect_right(set);
}

TEST_F(SharedWorkspace, ServesHostThreadsOnTheirOwnStreams) {
  expect_right_on_threads([&](const auto& cases) {
    for (int i = 0; i < 10; ++i) enqueue_all(cases, workspace, cudaStreamPerThread);
    check(cudaStreamSynchronize(cudaStreamPerThread));
  });
}

TEST_F(SharedWorkspace, ServesHostThreadsOnOneStream) {
  const Stream stream = make_stream();
  expect_right_on_threads([&](const auto& cases) {
    for (int i = 0; i < 10; ++i) enqueue_all(cases, workspace, stream.get());
  });
}

TEST_F(SharedWorkspace, MayBeDestroyedWhileItsWorkIsQueued) {
  const Stream stream = make_stream();
  expect_right_on_threads([&](const auto& cases) {
    Workspace own;
    enqueue_all(cases, own, stream.get());
  });
}

TEST_F(SharedWorkspace, OutlivesHundredsOfStreams) {
  DeviceCase test(exact_sum(random, Layout::whole, 1, 20000));
  for (int i = 0; i < 520; ++i) test.enqueue(workspace, make_stream().get());
  EXPECT_EQ(test.fault(), "");
  test.renew(random);
  test.enqueue(workspace);
  EXPECT_EQ(test.fault(), "");
}

TEST_F(SharedWorkspace, AllocatesNothingOnceGrown) {
  const auto cases = one_of_each_layout();
  const int at_first = allocations;
  enqueue_all(cases, workspace, nullptr);
  const int once_grown = allocations;
  EXPECT_GT(once_grown, at_first);
  for (int i = 0; i < 5; ++i) enqueue_all(cases, workspace, nullptr);
  EXPECT_EQ(allocations, once_grown);
  expect_right(cases);
}

TEST_F(SharedWorkspace, IsCapturedWhenFreshAndReplayedOnNewData) {
  for (DeviceCase& test : one_of_each_layout()) {
    Workspace fresh;
    const Graph graph = capture([&](cudaStream_t stream) { test.enqueue(fresh, stream); });
    expect_right_replays(instantiate(graph), test, random);
  }
}

TEST_F(SharedWorkspace, AGraphOutlivesIt) {
  for (DeviceCase& test : one_of_each_layout()) {
    const GraphExec exec = instantiate(capture([&](cudaStream_t stream) {
      Workspace brief;
      test.enqueue(brief, stream);
    }));
    expect_right_replays(exec, test, random);
  }
}

TEST_F(SharedWorkspace, GraphsRunBesideEachOtherAndBesidePlainCalls) {
  const Stream streams[] = {make_stream(), make_stream(), make_stream()};
  const std::vector<DeviceCase> sets[] = {one_of_each_layout(), one_of_each_layout(), one_of_each_layout()};
  const auto captured = [&](const std::vector<DeviceCase>& cases) {
    return instantiate(capture([&](cudaStream_t stream) { enqueue_all(cases, workspace, stream); }));
  };
  const GraphExec graphs[] = {captured(sets[0]), captured(sets[1])};
  for (int i = 0; i < 20; ++i) {
    check(cudaGraphLaunch(graphs[i % 2].get(), streams[i % 2].get()));
    enqueue_all(sets[2], workspace, streams[2].get());
  }
  for (const auto& set : sets) expect_right(set);
}

}  // namespace
}  // namespace redtune::test
