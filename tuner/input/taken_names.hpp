// Names that a generated header cannot use for its namespace.
#pragma once

#include <string>

namespace redtune::tuner {

// Throws InputError if a part of `name_space`, such as app::tuned, is a keyword, is reserved, or clashes with
// what any CUDA source file can see.
void check_not_taken(const std::string& name_space);

}  // namespace redtune::tuner
