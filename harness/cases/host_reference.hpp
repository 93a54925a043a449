// The data and the expected results of a case that is more than one reduction of one input. Its own host code
// gives the answers, so the tolerance can go only by their size, and by how many terms a result may have.
#pragma once

#include <map>
#include <memory>

#include "harness/cases/loaded_case.hpp"
#include "harness/cases/placement.hpp"
#include "harness/user/experiment.hpp"

namespace redtune::harness {

struct ExpectedOutput {
  size_t buffer = 0;
  std::vector<double> values;
  double tolerance = 0;  // As is_within takes it.
  double unit = 0;       // Of Reading::error.
};

struct HostReference {
  std::string data;                      // What the inputs hold, in words.
  std::vector<std::vector<char>> given;  // By buffer: the values of the inputs that the case makes.
  std::vector<ExpectedOutput> outputs;
  bool is_required = true;  // False for NaNs and infinities that the case does not ask about.
};

// One config of a case at one shape.
struct BoundCase {
  const KernelSpec& spec;
  const LoadedCase& loaded;
  Extent extent;
  Definitions axes;
  Declaration declared;
  Placement placement;
};

// Keeps the latest references, since many configs are tried on one input.
class HostReferences {
 public:
  // Writes the inputs, and returns what the outputs must then be. `file` has the elements for
  // Data::Kind::file.
  std::shared_ptr<const HostReference> load(Hardware& hardware, const BoundCase& bound, Data data,
                                            char* inputs, std::span<const char> file);

 private:
  std::map<std::string, std::shared_ptr<const HostReference>> known_;
  u64 bytes_ = 0;
};

// `scratch` is a host copy of the placement's zones.
Reading read_outputs(const BoundCase& bound, const HostReference& reference, const char* scratch);

// "got 1, expected 2 for element 3 of buffer 2, on uniform data"
std::string mismatch_text(const BoundCase& bound, const HostReference& reference,
                          const ExpectedOutput& output, u64 element, long double result);

}  // namespace redtune::harness
