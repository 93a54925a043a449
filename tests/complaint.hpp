// Lets a test look at what bad input is told.
#pragma once

#include <string>

#include "runtime/errors.hpp"

namespace redtune {

// The message of the InputError that `action` throws.
std::string complaint_of(const auto& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no complaint";
}

}  // namespace redtune
