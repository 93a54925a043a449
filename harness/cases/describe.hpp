// What the tuner needs to know of a case, as the spec of a kernel.
#pragma once

#include "harness/cases/loaded_case.hpp"

namespace redtune::harness {

// All but its files and its key. Throws InputError for a case that cannot be checked, naming the cause.
KernelSpec describe_case(const LoadedCase& loaded);

// Whether an expected reduction is of all its terms, of each row or of each column. At some shapes the sizes
// do not tell, so `output` is a buffer of the outline.
Layout layout_of_reduction(const DeclaredBuffer& output);

// The input that gets the check's planted values, or the user's file: the first that has an element for each
// of the shape's, and whose values redtune makes.
std::optional<size_t> leading_input(const Declaration& outline);

}  // namespace redtune::harness
