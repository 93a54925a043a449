// The failures that end a command, one type for each exit status.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace redtune {

// Bad usage or input: exit status 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Can't measure or can't judge: exit status 3.
struct CannotMeasure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Calls `work`, and says where any InputError that it throws arose.
template <class Work>
auto in_context(std::string_view context, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(std::string(context) + ": " + error.what());
  }
}

}  // namespace redtune
