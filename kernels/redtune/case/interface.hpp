// What a case and the program that runs it say to each other. Different compilers build the two, so only
// numbers, pointers and virtual calls pass between them.
#pragma once

#include "redtune/config.hpp"

namespace redtune::detail {

inline constexpr u32 case_interface_version = 1;

enum class BufferUse : u32 { input, input_output, output, scratch, zeroed };

struct CaseBuffer {
  BufferUse use;
  Type type;
  u32 element_bytes;
  u64 rows;
  u64 columns;
};

struct PlacedBuffer {
  u32 index;     // In the order of declaration.
  void* device;  // Null unless the case is to launch.
  void* host;    // Null unless it is to work out what it expects, and this is an input.
};

struct CaseAxis {
  const char* name;
  const i64* values;
  u64 count;
  const i64* current;  // May be null.
  bool is_macro;       // Then `current` is the macro's value in this build.
};

inline constexpr u32 no_buffer = ~0U;

struct CaseReduction {
  const char* op;
  u32 plain_input;  // The buffer, if the terms are just its elements.
  u64 rows;         // Of the terms.
  u64 columns;
};

// A case's body runs once for each thing that the program wants of it: its declarations, its expected
// results, or one launch. Any of these calls may throw, to leave the body.
class CaseHost {
 public:
  virtual PlacedBuffer buffer(const CaseBuffer& buffer) = 0;
  // The case has given this input its values, if it has a host copy.
  virtual void given(u32 input) = 0;
  virtual i64 axis(const CaseAxis& axis) = 0;
  virtual void require(bool holds, int line) = 0;
  virtual void require_behaviour(u32 behaviour) = 0;
  virtual void max_error(double roundoffs) = 0;

  // Where to write the output's expected values, or the terms to reduce. Null if they are not wanted.
  virtual double* expect(u32 output) = 0;
  virtual double* expect(u32 output, const CaseReduction& reduction) = 0;

  // Whether to launch now, on the stream that this sets.
  virtual bool launching(void** stream) = 0;
  virtual void launch_failed(int code, const char* message) = 0;

 protected:
  ~CaseHost() = default;
};

struct CaseEntry {
  u32 version;  // The first member in every version.
  const char* name;
  void (*body)(CaseHost& host, u64 rows, u64 columns);
  const CaseEntry* next;
};

}  // namespace redtune::detail
