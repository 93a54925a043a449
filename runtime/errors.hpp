// The failures that end a command, one type for each exit status.
#pragma once

#include <stdexcept>

namespace redtune {

// Bad usage or input: exit status 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Can't measure or can't judge: exit status 3.
struct CannotMeasure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace redtune
