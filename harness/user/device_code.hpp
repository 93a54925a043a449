// Takes from a user's source file what NVRTC can compile. NVRTC has no standard library and refuses host
// code, so declarations that the kernel does not reach are blanked out. Every line keeps its number.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace redtune::harness {

struct SourceRequest {
  std::filesystem::path file;
  std::vector<std::string> include;  // The user's folders.
  std::vector<std::string> toolkit;  // The compiler's.
  std::string wanted;                // The code that will use the file: a kernel's name, say.
  std::set<std::string> macros;      // Given from outside; the file's own definitions of them are dropped.
};

struct DeviceCode {
  std::string include_line;                    // Brings in the file.
  std::map<std::string, std::string> headers;  // The file and its local includes, by the names that it uses.
  std::set<std::string> words;                 // Every name in the code that is kept.
  std::vector<std::string> not_found;          // Includes in quotes, which were left out.
  bool uses_libraries = false;                 // Any of the toolkit's headers is included.
};

// Throws InputError if a file cannot be read.
DeviceCode extract_device_code(const SourceRequest& request);

// A #line directive that names `file`.
std::string line_directive(const std::string& file);

}  // namespace redtune::harness
