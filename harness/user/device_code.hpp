// Takes from a user's source file what NVRTC can compile. NVRTC has no standard library and refuses host
// code, so declarations that the kernel does not reach are blanked out. Every line keeps its number.
// nvcc gets a second copy, with nothing left out.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace redtune::harness {

struct SourceRequest {
  std::filesystem::path file;
  std::vector<std::string> include;  // The user's folders.
  std::vector<std::string> toolkit;  // The compiler's.
  std::string wanted;                // The code that will use the file: a kernel's name, say.
  std::set<std::string> macros;      // Given from outside; the file's own definitions of them are dropped.
};

// The file and its local includes, by the same names as in DeviceCode. Where they define one of the request's
// macros, as a macro, a constant or a type, its value is now the macro value_macro(name).
struct WholeCode {
  std::map<std::string, std::string> headers;
  std::vector<std::string> folders;  // Where the files are.
  // Those macros that need no #define before the file, which would also hit a library's names, such as N.
  std::set<std::string> set_in_place;
};

inline std::string value_macro(std::string_view name) { return "REDTUNE_VALUE_" + std::string(name); }

struct DeviceCode {
  std::string include_line;                    // Brings in the file.
  std::map<std::string, std::string> headers;  // The file and its local includes, by the names that it uses.
  std::set<std::string> words;                 // Every name in the code that is kept.
  std::vector<std::string> not_found;          // Includes in quotes, which were left out.
  bool uses_libraries = false;                 // Any of the toolkit's headers is included.
  bool has_unread_code = false;  // It includes by a macro, or from a library on the host compiler's path.
  WholeCode whole;
};

// Throws InputError if a file cannot be read.
DeviceCode extract_device_code(const SourceRequest& request);

// A #line directive that names `file`.
std::string line_directive(const std::string& file);

}  // namespace redtune::harness
