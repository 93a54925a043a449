// Runs on the GPU and on the emulator alike.
#include <numeric>

#include "redtune/host/replays.hpp"
#include "tests/host/fixture.hpp"

namespace redtune::test {
namespace {

// The backend's name keeps the two programs' tests apart.
class HostCalls : public HostData, public testing::WithParamInterface<const char*> {};

TEST_P(HostCalls, AreRightInEveryLayoutMemoryAndChunking) {
  for (const Calls& calls : backend().calls) {
    const Subject& subject = subject_of(calls.op, calls.type);
    for (u64 i = 0; i < 4 * rounds(backend().cases); ++i) {
      const Problem problem =
          random_problem(random, static_cast<Layout>(i % 4), subject.traits, backend().max_elements);
      const Case test = random_case(random, subject, problem);
      const Memory memory = random.among({Memory::pageable, Memory::pinned});
      const auto streams = static_cast<u32>(random.below(5));
      const auto chunk_bytes = static_cast<u32>(
          random.one_in(8) ? 0 : 256 + test.input.size() / 40 + random.extent(test.input.size() / 2));
      SCOPED_TRACE(describe(test) + (memory == Memory::pinned ? ", pinned" : "") + ", streams " +
                   std::to_string(streams) + ", chunk " + std::to_string(chunk_bytes));
      ASSERT_EQ(from_host(calls, test, memory, streams, chunk_bytes), cudaSuccess);
      ASSERT_EQ(mismatch(test, output), "");
    }
  }
}

TEST_P(HostCalls, GiveTheSameBitsWithAnyStreamsAndMemory) {
  for (const Case& test : {make_case(sum(), Layout::whole, 1, 9000, Values::wide),
                           make_case(sum(), Layout::columns, 900, 7, Values::wide)}) {
    ASSERT_EQ(from_host(sum(), test, Memory::pageable, 1, 2048), cudaSuccess);
    const Bytes first = output;
    for (const u32 streams : {2U, 7U}) {
      ASSERT_EQ(from_host(sum(), test, streams == 2 ? Memory::pinned : Memory::pageable, streams, 2048),
                cudaSuccess);
      EXPECT_EQ(output, first);
    }
  }
}

TEST_P(HostCalls, TakeATunedConfigWithTwoStages) {
  const Case test = make_case(sum(), Layout::whole, 1, 5000);
  ASSERT_EQ(from_host(sum(), test, Memory::pageable, 0, 8192), cudaSuccess);
  EXPECT_EQ(mismatch(test, output), "");
}

TEST_P(HostCalls, GiveAUsersOperatorItsValueAndWholeIndices) {
  std::vector<float> values(3000, 1);
  values[100] = values[2077] = 5;
  values[2900] = 3;
  i64 index = 0;
  ASSERT_EQ(find_last_above(4, values.data(), values.size(), &index, workspace), cudaSuccess);
  EXPECT_EQ(index, 2077);
}

TEST_P(HostCalls, RefuseBadArguments) {
  Case test = make_case(sum(), Layout::segments, 3, 100);
  EXPECT_EQ(from_host(sum(), test, Memory::device, 0, 0), cudaErrorInvalidValue);
  EXPECT_EQ(from_host(sum(), test, Memory::pageable, max_streams + 1, 0), cudaErrorInvalidValue);
  EXPECT_EQ(from_host(sum(), test, Memory::pageable, 0, 255), cudaErrorInvalidValue);
  for (const std::vector<u64>& offsets :
       {std::vector<u64>{0, 50, 40, 100}, {0, 10, 20, 101}, {~u64{0}, 0, 1, 2}}) {
    test.offsets = offsets;
    EXPECT_EQ(from_host(sum(), test, Memory::pageable, 0, 0), cudaErrorInvalidValue);
    EXPECT_EQ(output, poisoned(test.problem));
  }
  float result = 0;
  EXPECT_EQ(sum().batch({{nullptr, 5}}, &result, workspace), cudaErrorInvalidValue);
}

TEST_P(HostCalls, BringResultsToTheHost) {
  for (const Calls& calls : backend().calls) {
    if (calls.to_host == nullptr) continue;
    for (const Case& test : {make_case(calls, Layout::whole, 1, 9000), make_case(calls, Layout::whole, 1, 0),
                             make_case(calls, Layout::whole, 1, 77), make_case(calls, Layout::rows, 9, 50),
                             make_case(calls, Layout::rows, 1100, 3)}) {
      const Placed input(test.input, Memory::device);
      output = poisoned(test.problem);
      ASSERT_EQ(calls.to_host(test.problem, {input.data(), nullptr, output.data()}, workspace), cudaSuccess);
      EXPECT_EQ(mismatch(test, output), "") << describe(test);
    }
  }
}

// Calls that differ in one argument each, over contents that change.
TEST_P(HostCalls, RepeatedCallsSeeTheirOwnInput) {
  std::vector<float> values(5000);
  const Placed input(Bytes(values.size() * sizeof(float)), Memory::device);
  for (u32 round = 1; round < 2 * detail::Replays::repeats; ++round) {
    std::iota(values.begin(), values.end(), -static_cast<float>(round));
    Placed::copy(input.data(), values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
    // Near the end, more calls than are kept.
    const u32 counts = round + 3 < 2 * detail::Replays::repeats ? 2 : 6;
    for (u32 i = 0; i < 2 * counts; ++i) {
      const u32 first = i % 2;
      const u32 count = 4200 >> i / 2 * 2;
      const Problem problem{Layout::whole, 1, count, count};
      float total = -1;
      ASSERT_EQ(sum().to_host(problem, {input.data() + first * sizeof(float), nullptr, &total}, workspace),
                cudaSuccess);
      ASSERT_EQ(total, std::reduce(&values[first], &values[first + count]))
          << "round " << round << ", call " << i;
    }
  }
}

TEST_P(HostCalls, ReduceBatchesOfAnyLengths) {
  for (const Calls& calls : backend().calls) {
    if (calls.batch == nullptr) continue;
    // Seven arrays have a tuned row, with three streams.
    for (const u64 count : {0, 1, 2, 7, 131}) {
      std::vector<Case> tests;
      while (tests.size() < count) {
        const u64 length = tests.size() % 50 == 1 ? 20011 : random.extent(backend().max_elements);
        tests.push_back(make_case(calls, Layout::whole, 1, length));
      }
      EXPECT_EQ(batch_fault(calls, tests), "") << calls.op << " of " << count;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(On, HostCalls, testing::Values(backend().name),
                         [](const auto& info) { return std::string(info.param); });

}  // namespace
}  // namespace redtune::test
