// Calls with a table of tuned configs. A captured graph shows which row ran.
#include "tests/library/table.hpp"

#include "tests/library/gpu.hpp"

namespace redtune::test {
namespace {

// The threads in a block of each kernel.
std::vector<u32> blocks_in(const Graph& graph) {
  size_t count = 0;
  check(cudaGraphGetNodes(graph.get(), nullptr, &count));
  std::vector<cudaGraphNode_t> nodes(count);
  check(cudaGraphGetNodes(graph.get(), nodes.data(), &count));
  std::vector<u32> blocks;
  for (cudaGraphNode_t node : nodes) {
    cudaKernelNodeParams kernel{};
    check(cudaGraphKernelNodeGetParams(node, &kernel));
    blocks.push_back(kernel.blockDim.x * kernel.blockDim.y * kernel.blockDim.z);
  }
  return blocks;
}

class TunedTable : public GpuTest {
 protected:
  DeviceCase sum_of(u64 columns, Layout layout = Layout::whole) {
    return DeviceCase(exact_sum(random, layout, layout == Layout::whole ? 1 : 301, columns), Tuning::table);
  }

  // Checks the result of plain calls and of a graph, and returns the graph's blocks.
  std::vector<u32> run(u64 columns, Layout layout = Layout::whole) {
    DeviceCase test = sum_of(columns, layout);
    for (int launch = 0; launch < 2; ++launch) {
      test.renew(random);
      test.enqueue(workspace);
      EXPECT_EQ(test.fault(), "") << "launch " << launch;
    }
    const Graph graph = capture([&](cudaStream_t stream) { test.enqueue(workspace, stream); });
    expect_right_replays(instantiate(graph), test, random);
    return blocks_in(graph);
  }

  std::vector<u32> default_blocks() {
    const DeviceCase test(exact_sum(random, Layout::whole, 1, length::unlisted));
    return blocks_in(capture([&](cudaStream_t stream) { test.enqueue(workspace, stream); }));
  }
};

TEST_F(TunedTable, ACallThatNoRowTakesGetsTheDefault) {
  for (const u64 columns : {length::unlisted, length::other_gpu, length::only_refused, length::host}) {
    EXPECT_EQ(run(columns), default_blocks()) << columns;
  }
}

TEST_F(TunedTable, ARefusedRowGivesWayToTheNext) {
  EXPECT_EQ(run(length::refused_then_legal), std::vector{105U});
}

TEST_F(TunedTable, Passes) { EXPECT_EQ(run(length::passes), std::vector(3, 100U)); }

TEST_F(TunedTable, Atomics) { EXPECT_EQ(run(length::atomic), std::vector{192U}); }

TEST_F(TunedTable, Cooperative) { EXPECT_EQ(run(length::cooperative), std::vector{224U}); }

TEST_F(TunedTable, ClusterWhereTheGpuHasIt) {
  EXPECT_EQ(run(length::cluster), architecture >= 90 ? std::vector{288U} : default_blocks());
}

TEST_F(TunedTable, BulkCopiesIntoMoreThan48KiBWhereTheGpuHasThem) {
  EXPECT_EQ(run(length::bulk), architecture >= 90 ? std::vector{320U} : default_blocks());
}

TEST_F(TunedTable, SeveralStreams) {
  EXPECT_EQ(run(length::partials_on_streams), std::vector(3 + 1, 128U));
  EXPECT_EQ(run(length::slots_on_streams), std::vector(4 + 1, 160U));
  for (const Layout layout : {Layout::rows, Layout::columns, Layout::segments}) {
    EXPECT_EQ(run(split_columns, layout), std::vector(2, 96U));
  }
}

TEST_F(TunedTable, SeveralStreamsInTwoCapturesAndAPlainCallAtOnce) {
  DeviceCase outer = sum_of(length::slots_on_streams);
  DeviceCase inner = sum_of(length::slots_on_streams);
  const DeviceCase plain = sum_of(length::slots_on_streams);
  const Stream beside = make_stream();
  Graph inner_graph(nullptr, cudaGraphDestroy);
  const Graph outer_graph = capture([&](cudaStream_t first) {
    outer.enqueue(workspace, first);
    inner_graph = capture([&](cudaStream_t second) { inner.enqueue(workspace, second); });
    plain.enqueue(workspace, beside.get());
  });
  EXPECT_EQ(plain.fault(), "");
  expect_right_replays(instantiate(outer_graph), outer, random);
  expect_right_replays(instantiate(inner_graph), inner, random);
}

}  // namespace
}  // namespace redtune::test
