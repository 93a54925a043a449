#include "runtime/compile/toolkit.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <optional>

#include "runtime/errors.hpp"

namespace redtune {

namespace fs = std::filesystem;

namespace {

// The nearest folder above `path` that has the file `name`.
std::optional<fs::path> folder_above(fs::path path, const std::string& name) {
  while (path.has_relative_path()) {
    path = path.parent_path();
    std::error_code unreadable;
    if (fs::exists(path / name, unreadable)) return path;
  }
  return std::nullopt;
}

}  // namespace

fs::path include_folder_of(const fs::path& nvrtc_library) {
  const fs::path library = fs::weakly_canonical(nvrtc_library);
  if (const auto folder = folder_above(library, "include/cuda_fp16.h")) return *folder / "include";
  throw CannotMeasure(
      fmt::format("NVRTC needs the CUDA Toolkit's headers, but no folder above {} has include/cuda_fp16.h; "
                  "install the headers of that toolkit's CUDA runtime",
                  library.string()));
}

const std::string& toolkit_include() {
  static const std::string folder = [] {
    Dl_info nvrtc{};
    if (dladdr(dlsym(RTLD_DEFAULT, "nvrtcVersion"), &nvrtc) == 0)
      throw CannotMeasure("the loader cannot tell where NVRTC is");
    return include_folder_of(nvrtc.dli_fname).string();
  }();
  return folder;
}

// These programs look for their parts beside the name that they are called by, so a link would not do.
std::string toolkit_program(const std::string& name) {
  return folder_above(toolkit_include(), "bin/" + name)
      .transform([&](const fs::path& toolkit) { return fs::canonical(toolkit / "bin" / name).string(); })
      .value_or(name);
}

}  // namespace redtune
