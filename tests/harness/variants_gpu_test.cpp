// Every variant on a real GPU, compiled by NVRTC and put through the harness's audit.
#include <algorithm>
#include <cstdlib>

#include "harness/operator_table.hpp"
#include "redtune/defaults.hpp"
#include "runtime/files/npy.hpp"
#include "tests/harness/on_gpu.hpp"
#include "tests/harness/random_views.hpp"
#include "tests/kernels/cases.hpp"

namespace redtune::harness::testing {
namespace {

class Variants : public OnGpu {
 protected:
  void SetUp() override {
    OnGpu::SetUp();
    // A sanitizer and the other tests on the GPU can slow a launch past the usual limit.
    if (!IsSkipped()) gpu = open_gpu({.launch_timeout_s = 60});
  }

  // A config may be refused, but not wrong.
  void expect_right(const Workload& workload, const Batch& batch) {
    const std::vector<Outcome> outcomes = gpu->measure(batch);
    for (size_t i = 0; i < outcomes.size(); ++i) {
      const Candidate& candidate = batch.subjects[i].candidate;
      if (outcomes[i].status == Status::refused) continue;
      ++passes[candidate.variant];
      EXPECT_TRUE(outcomes[i].status == Status::ok)
          << tuner::workload_name(workload) << ", " << tuner::describe(candidate) << ": "
          << outcomes[i].reason;
    }
  }

  void audit_each_variant(const Workload& workload, std::initializer_list<Dim3> blocks) {
    const std::vector<std::string> names = variants_serving(served_layout_of(workload));
    const Problem problem = gpu->prepare(workload, names).problem;
    Batch batch{.samples = 0, .audit = true};
    for (const std::string& name : names) {
      u32 turn = 0;
      for (const Dim3 block : blocks) {
        const Grid grid = std::array{Grid::blocks(11), Grid::cover(), Grid::per_multiprocessor(1)}[turn % 3];
        batch.subjects.push_back(subject_of(name, block, grid, ++turn == 4 ? 3 : 1, problem));
      }
    }
    expect_right(workload, batch);
  }

  void expect_all_ran(std::initializer_list<Layout> layouts) {
    for (const VariantInfo& variant : variants) {
      const bool tried = std::ranges::any_of(layouts, [&](Layout layout) { return serves(variant, layout); });
      EXPECT_EQ(passes[variant.name] > 0, tried && variant.min_architecture <= device.limits.architecture)
          << variant.name;
    }
  }

  std::unique_ptr<Measurer> gpu;
  std::map<std::string, int> passes;
};

TEST_F(Variants, TakeAwkwardSizesPointersAndBlocks) {
  std::vector<Workload> workloads = {
      {.op = "argmax", .type = Type::f16}, {.op = "var"}, {.op = "minmax", .type = Type::i8}};
  for (const Type type : {Type::f32, Type::f64, Type::i32, Type::u16}) {
    for (const char* op : {"sum", "count"}) workloads.push_back({.op = op, .type = type});
  }
  for (const Workload& workload : workloads) gpu->expect(workload, variants_serving(Layout::whole));
  for (Workload workload : workloads) {
    for (const u64 size : {0, 1, 3, 127, 255, 257, 4095, 4096, 4097, 8191, 100003}) {
      workload.shape = {size};
      workload.misalign = size % 5;
      audit_each_variant(workload, {{256}, {3}, {7, 5, 3}, {32, 3}, {8, 8, 16}});
    }
  }
  expect_all_ran({Layout::whole});
}

// Small enough for compute-sanitizer.
TEST_F(Variants, AllRunOnASmallInputOfEachLayout) {
  const LengthLaw ragged{LengthLaw::Kind::pareto, 2, 9000};
  const std::vector<Workload> workloads = {
      {.shape = {20011}, .misalign = 1},
      {.op = "argmax", .type = Type::f16, .shape = {37, 301}, .pitch = 333, .misalign = 3},
      {.layout = Layout::rows, .shape = {301, 7}, .misalign = 1},
      {.layout = Layout::rows, .op = "argmax", .type = Type::f16, .shape = {5, 4999}},
      {.layout = Layout::columns, .shape = {3001, 3}},
      {.layout = Layout::columns, .op = "argmax", .type = Type::f16, .shape = {67, 301}, .misalign = 1},
      {.layout = Layout::segments, .shape = {20011}, .misalign = 1, .lengths = ragged},
      {.layout = Layout::tensor, .shape = {37, 5, 64}, .axes = {0, 2}, .strides = {-384, 64, 1}},
      {.layout = Layout::tensor, .op = "argmax", .type = Type::f16, .shape = {3, 67, 40}, .axes = {1}}};
  for (const Workload& workload : workloads)
    gpu->expect(workload, variants_serving(served_layout_of(workload)));
  for (const Workload& workload : workloads) {
    const std::vector<std::string> names = variants_serving(served_layout_of(workload));
    const Problem problem = gpu->prepare(workload, names).problem;
    Batch batch;
    for (const std::string& name : names) {
      for (const Dim3 block : {Dim3{64, 2}, Dim3{7, 5, 3}}) {
        batch.subjects.push_back(subject_of(name, block, Grid::blocks(11), 1, problem));
      }
    }
    expect_right(workload, batch);
  }
  expect_all_ran({Layout::whole, Layout::rows, Layout::columns, Layout::segments, Layout::tensor});
}

TEST_F(Variants, TakeAHugeArray) {
  const Workload workload{.type = Type::u16, .shape = {(u64{1} << 32) + 4099}, .misalign = 1};
  if (device.memory_bytes < u64{12} << 30) GTEST_SKIP() << "needs a GPU of 12 GiB";
  const std::vector<std::string> names = variants_serving(Layout::whole);
  const Problem problem = gpu->prepare(workload, names).problem;
  Batch batch;
  for (const std::string& name : names)
    batch.subjects.push_back(subject_of(name, {512}, Grid::per_multiprocessor(2), 1, problem));
  expect_right(workload, batch);
  expect_all_ran({Layout::whole});
}

Workload random_workload(test::Random& random, const test::Subject& subject, Layout layout) {
  const Problem shape =
      test::random_problem(random, layout, subject.traits, random.among<u64>({3000, 300000}));
  Workload workload{
      .layout = layout, .op = subject.op, .type = subject.type, .shape = {shape.rows, shape.columns}};
  workload.pitch = shape.pitch;
  workload.misalign = shape.misalignment_bytes / subject.traits.element_bytes;
  if (layout != Layout::segments) return workload;
  workload.shape = {shape.columns};
  workload.pitch = 0;
  workload.offset_bytes = random.among({4, 8});
  workload.lengths = random.one_in(2) ? LengthLaw{LengthLaw::Kind::uniform, 0, 1 + random.extent(3000)}
                                      : LengthLaw{LengthLaw::Kind::pareto, 1 + random.below(5), 100000};
  return workload;
}

// A workload that the variant is for.
Workload random_workload(test::Random& random, const test::Subject& subject, const VariantInfo& variant) {
  while (reads_tensors(variant.load)) {
    const Workload view =
        random_view(random, subject.op, subject.type, random.among<u64>({3000, 200000}), true);
    const Problem problem = problem_of(view);
    if (problem.layout == Layout::tensor && detail::TensorReads(variant, problem).refusal() == nullptr)
      return view;
  }
  for (;;) {
    const auto layout = static_cast<Layout>(random.below(4));
    if (serves(variant, layout)) return random_workload(random, subject, layout);
  }
}

// Each operator and type gets two variants, and $REDTUNE_TEST_ROTATION says which. "all" gives it every one.
TEST_F(Variants, AgreeWithTheReferenceOnRandomWorkloadsAndConfigs) {
  const char* given = std::getenv("REDTUNE_TEST_ROTATION");
  const std::string rotation = given != nullptr ? given : "0";
  const u64 each = rotation == "all" ? variant_count : test::rounds(2);
  u64 next = rotation == "all" ? 0 : std::stoull(rotation) * each;
  test::Random random(11 + next);
  std::vector<std::pair<Workload, std::string>> cases;
  for (const test::Subject& subject : test::all_subjects()) {
    for (u64 i = 0; i < each; ++i) {
      const VariantInfo& variant = variants[next++ % variant_count];
      cases.emplace_back(random_workload(random, subject, variant), variant.name);
      gpu->expect(cases.back().first, {variant.name});
    }
  }
  for (const auto& [workload, variant] : cases) {
    const Problem problem = gpu->prepare(workload, {variant}).problem;
    Batch batch{.samples = 0, .audit = true};
    while (batch.subjects.size() < 8) {
      const auto block =
          random.among<Dim3>({{256}, {32}, {1, 64}, {4, 8, 2}, {16, 8}, {96, 2}, {5, 7, 3}, {64, 2, 4}});
      const Grid grid =
          random.among({Grid::cover(), Grid::blocks(1), Grid::blocks(7), Grid::per_multiprocessor(2)});
      batch.subjects.push_back(
          subject_of(variant, block, grid, random.among({1, 1, 3}), problem, random.among({0, 9000, 60000})));
    }
    expect_right(workload, batch);
  }
  EXPECT_GT(passes.size(), 20U);
}

TEST_F(Variants, AgreeWithTheReferenceOnRandomViews) {
  test::Random random(15);
  std::vector<Workload> workloads;
  for (const OperatorRow& row : operator_rows::all) {
    const auto type = static_cast<Type>((&row - operator_rows::all) * 5 % type_names.size());
    for (u64 i = 0; i < test::rounds(6); ++i)
      workloads.push_back(random_view(random, row.name, type, random.among<u64>({3000, 200000}), i % 2 == 0));
  }
  // Views that come to a simpler layout, and empty ones.
  for (const Workload& view :
       {Workload{.shape = {7, 90}, .axes = {0, 1}, .strides = {100, 1}},
        Workload{.shape = {90, 7}, .axes = {0}, .strides = {1, 100}},
        Workload{.shape = {7, 9, 10}, .axes = {0}}, Workload{.shape = {7, 0, 10}, .axes = {1}},
        Workload{.shape = {7, 0, 10}, .axes = {0}}}) {
    workloads.push_back({.layout = Layout::tensor,
                         .op = "argmin",
                         .shape = view.shape,
                         .axes = view.axes,
                         .strides = view.strides});
  }
  const auto usual = [&](const Workload& workload) {
    return candidate_of(default_config(problem_of(workload), device.limits));
  };
  for (const Workload& workload : workloads) {
    gpu->expect(workload, variants_serving(Layout::tensor));
    gpu->expect(workload, {usual(workload).variant});
  }
  for (const Workload& workload : workloads) {
    SCOPED_TRACE(view_text(workload));
    if (served_layout_of(workload) == Layout::tensor)
      audit_each_variant(workload, {{256}, {32, 4}, {7, 5, 3}, {64}});
    gpu->prepare(workload, {usual(workload).variant});
    const Batch batch{{{.candidate = usual(workload), .is_default = true}}, 1, true};
    const Outcome outcome = gpu->measure(batch).at(0);
    EXPECT_TRUE(outcome.status == Status::ok) << "the default: " << outcome.reason;
  }
  expect_all_ran({Layout::tensor});
}

TEST_F(Variants, TakeATensorFromAFileAndWithAUsersOperator) {
  std::vector<short> elements(6 * 50 * 32);
  for (size_t i = 0; i < elements.size(); ++i) elements[i] = static_cast<short>(scramble(1, i));
  const std::vector<u64> shape = {6, 50, 32};
  const std::string file = file_with("input.npy", format_npy(Type::i16, shape, elements.data()));
  audit_each_variant({.layout = Layout::tensor,
                      .op = "meanvar",
                      .type = Type::i16,
                      .shape = shape,
                      .input_file = file,
                      .axes = {1}},
                     {{128}});
  const OperatorSpec own{REDTUNE_SOURCE_DIR "/examples/operators/count_equal.hpp", "CountEqual<int>{3}"};
  audit_each_variant({.layout = Layout::tensor,
                      .op = plain_name(own.expression),
                      .type = Type::i32,
                      .shape = shape,
                      .own_operator = own,
                      .axes = {0, 2},
                      .strides = {-16, 128, 1}},
                     {{128}});
  expect_all_ran({Layout::tensor});

  // The floor of an overlapping view reads far more than the view spans.
  gpu->prepare({.layout = Layout::tensor, .shape = {4096, 4096}, .axes = {1}, .strides = {1, 1}}, {});
  EXPECT_TRUE(gpu->measure({{{.kind = Subject::Kind::floor}}}).at(0).status == Status::ok);
}

}  // namespace
}  // namespace redtune::harness::testing
