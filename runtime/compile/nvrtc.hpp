// One compile by NVRTC, which needs no GPU.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/compile/sources.hpp"
#include "runtime/reduction.hpp"

namespace redtune {

class Fallback;

struct Unit {
  Sources tree;  // What `text` may include, beside the toolkit's headers.
  std::string text;
  std::vector<std::string> kernels;  // As C++ names them, template arguments and all.
  std::vector<std::string> options;
  // For a user's kernel: what compile_cached turns to if NVRTC fails, and what it has in place of `text`.
  std::shared_ptr<Fallback> fallback;
  std::string fallback_text;
};

inline constexpr size_t max_error_bytes = 2000;

struct Binary {
  std::string error;                 // The compiler's complaint; empty if it compiled.
  std::vector<std::string> symbols;  // One for each of Unit::kernels.
  std::string cubin;
};

std::string_view cuda_name_of(Type type);

// Throws CannotMeasure, and says which toolkit is needed, if NVRTC cannot compile for the architecture.
std::vector<std::string> usual_options(u32 architecture);

// A variant's main kernel and, for a whole array, its partials stage. If the tree has a user's operator, that
// takes the place of the reduction's.
Unit variant_unit(Sources tree, Variant variant, const Reduction& reduction, u32 architecture);

Binary compile(const Unit& unit);

const std::string& compiler_version();  // "13.0.88"

}  // namespace redtune
