// Links programs whose files include different generated headers.
#include <fmt/format.h>

#include <cstdlib>

#include "tests/report/sample_report.hpp"
#include "tests/report/scratch.hpp"
#include "tuner/output/header.hpp"

namespace redtune::tuner {
namespace {

class GeneratedHeaders : public testing::InScratchFolder {
 protected:
  // A header with a table and a launch of a user's kernel, both with blocks of `threads`.
  void write_header(const std::string& file, const std::string& name_space, u32 threads) {
    WorkloadResult built_in = testing::sample_workload(1 << 20, 10);
    built_in.best->config.block = {threads};
    WorkloadResult own = built_in;
    own.workload =
        parse_request({{"kernel", REDTUNE_SOURCE_DIR "/examples/kernels/block_sum.json"}, {"shape", "1Mi"}})
            .workload;
    own.best->config = {
        harness::variant_name(*own.workload.kernel), {threads}, Grid::cover(), 0, 1, "ITEMS=4"};
    const Report report = {.device = testing::sample_device(), .workloads = {built_in, own}};
    file_with(file, render_header({&report, 1}, name_space));
  }

  // Unoptimised, so that nothing is inlined and the linker's choice shows.
  int status_of_program(const std::string& first, const std::string& second) {
    file_with("first.cpp", first);
    file_with("second.cpp", second);
    const std::string command = fmt::format(
        "cd '{}' && '{}' -std=c++17 -O0 -Wall -Wextra -Werror -I'{}/kernels' -isystem '{}' first.cpp "
        "second.cpp && ./a.out",
        folder.string(), REDTUNE_CXX, REDTUNE_SOURCE_DIR, REDTUNE_CUDA_INCLUDE);
    return std::system(command.c_str());  // NOLINT(concurrency-mt-unsafe): there is one thread.
  }
};

TEST_F(GeneratedHeaders, OfOneNamespaceOrSeveralLiveInOneProgram) {
  write_header("a.hpp", "tuned", 128);
  write_header("b.hpp", "tuned", 256);
  write_header("c.hpp", "app::tuned", 512);
  file_with("users.hpp", R"(
    template <class Configs, class Launch> unsigned threads() {
      const redtune::TunedRow* row = Configs::rows;
      const dim3* block = &Launch::block;
      return row->config.block.x + block->x;
    })");
  EXPECT_EQ(status_of_program(R"(
    #include "a.hpp"
    #include "users.hpp"
    unsigned first() { return threads<tuned::Configs, tuned::block_sum_launch>(); })",
                              R"(
    #include "b.hpp"
    #include "c.hpp"
    #include "users.hpp"
    unsigned first();
    int main() {
      return first() != 2 * 128 || threads<tuned::Configs, tuned::block_sum_launch>() != 2 * 256 ||
             threads<app::tuned::Configs, app::tuned::block_sum_launch>() != 2 * 512;
    })"),
            0);
}

}  // namespace
}  // namespace redtune::tuner
