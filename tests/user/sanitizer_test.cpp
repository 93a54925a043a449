// What the check makes of compute-sanitizer, with a script in its place. The reports have its layout.
#include "tuner/check/sanitizer.hpp"

#include "tests/user/support.hpp"
#include "tuner/check/sanitized_cases.hpp"

namespace redtune::test {
namespace {

using namespace harness;
using tuner::Cause;
using tuner::Sanitized;

const std::string banner = "========= COMPUTE-SANITIZER\n";
const std::string race = banner +
                         "========= Error: Race reported between Write access at k(float *)+0x90\n"
                         "=========     and Read access at k(float *)+0xd0 [32 hazards]\n=========\n"
                         "========= RACECHECK SUMMARY: 1 hazard displayed (1 error, 0 warnings)\n";

TEST(Sanitizer, ReportsOfAKernelAreFindings) {
  const tuner::Diagnosis found = tuner::read_sanitizer_output(race, true).value().value();
  EXPECT_EQ(found.cause, Cause::race);
  EXPECT_THAT(found.flaw, HasSubstr("Write access at k(float *)+0x90 and Read access"));
  for (const auto& [report, words] : std::map<std::string, std::string>{
           {"Warning: Race reported between Read access", "__syncwarp"},
           {"Invalid __shared__ read of size 4 bytes", "past the end"},
           {"Barrier error detected. Divergent thread(s) in block", "in a branch"}}) {
    EXPECT_THAT(tuner::read_sanitizer_output("========= " + report, false).value().value().likely,
                HasSubstr(words));
  }
}

TEST(Sanitizer, OnlyAWholeRunWithACleanSummaryIsClean) {
  const std::string clean = banner + "========= ERROR SUMMARY: 0 errors\n";
  EXPECT_FALSE(
      tuner::read_sanitizer_output("Error: Race reported, prints the kernel\n" + clean, true).value());
  EXPECT_EQ(tuner::read_sanitizer_output("redtune: no GPU\n" + clean, false).error(), "redtune: no GPU");
  EXPECT_EQ(tuner::read_sanitizer_output(banner + "========= Error: Device not supported\n"
                                                  "========= ERROR SUMMARY: 1 error\n",
                                         true)
                .error(),
            "Error: Device not supported");
  EXPECT_FALSE(tuner::read_sanitizer_output("", true).has_value());
}

TEST(Sanitizer, OneToolsFindingOutweighsAnothersFailure) {
  const Folder folder;
  const std::string program =
      folder.write("sanitizer", "#!/bin/sh\n[ $2 = racecheck ] && cat <<END\n" + race + "END\n");
  std::filesystem::permissions(program, std::filesystem::perms::owner_all);
  const std::vector<Probe> probes = {{folder.spec(usual_members).spec}};
  EXPECT_EQ(tuner::Sanitizer{program}(probes).value().value().cause, Cause::race);
  EXPECT_THAT(tuner::Sanitizer{program + "-missing"}(probes).error(), HasSubstr("cannot start"));
}

// Right on every launch.
struct RightKernel final : Prober {
  Observation probe(const Probe& probe) override {
    return {.readings = std::vector<Reading>(probe.launches.size())};
  }
};

std::string check_with(const decltype(tuner::CheckOptions::sanitize)& sanitize) {
  RightKernel kernel;
  const Folder folder;
  const tuner::KernelFile file = folder.spec(usual_members);
  const tuner::CheckOptions options = {.most_elements = 1 << 20, .sanitize = sanitize};
  return tuner::render_check(file.spec, tuner::check_kernel(kernel, file.spec, file.axes, sm_90, options),
                             sm_90);
}

TEST(Sanitizer, ARaceFailsAKernelWhoseResultsAreRight) {
  const std::string text = check_with([](const std::vector<Probe>& probes) -> Sanitized {
    EXPECT_LE(probes.size(), 6U);
    for (const Probe& probe : probes) {
      EXPECT_LE(probe.extent.elements(), 65536U);
      if (probe.config.block.x == 384) return tuner::read_sanitizer_output(race, true);
    }
    return std::nullopt;
  });
  EXPECT_THAT(text,
              testing::AllOf(HasSubstr("k is wrong"), HasSubstr("threads race"), HasSubstr(", 384, 0>>>")));
}

TEST(Sanitizer, ARaceIsNamedBesideTheWrongValueThatItCauses) {
  tuner::CheckResult result = {.failure =
                                   tuner::Failure{.diagnosis = {Cause::miscounted, "element 32 was missed"}}};
  tuner::look_for_race({.sanitize = [](const auto&) { return tuner::read_sanitizer_output(race, true); }},
                       result);
  EXPECT_EQ(result.failure->diagnosis.seen, "threads race in shared memory, and element 32 was missed");
}

TEST(Sanitizer, TheCheckSaysWhetherItRan) {
  EXPECT_THAT(check_with([](const auto&) { return Sanitized(); }),
              testing::AllOf(HasSubstr("k is right"), HasSubstr("compute-sanitizer found no race")));
  EXPECT_THAT(
      check_with([](const auto&) { return Sanitized(std::unexpect, "it is missing"); }),
      testing::AllOf(HasSubstr("k is right"), HasSubstr("Not run under compute-sanitizer: it is missing")));
}

}  // namespace
}  // namespace redtune::test
