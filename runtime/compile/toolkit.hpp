// Where the CUDA Toolkit's headers are on the machine that runs the program.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace redtune {

// The nearest folder `include` with cuda_fp16.h in it, above the file that `nvrtc_library` is or links to.
// Throws CannotMeasure if there is none.
std::filesystem::path include_folder_of(const std::filesystem::path& nvrtc_library);

// That of the NVRTC which this process has loaded.
const std::string& toolkit_include();

// The path of that toolkit's program; or, if it has none, the bare name, for a search of the PATH.
std::string toolkit_program(const std::string& name);

// Where CUDA 13 keeps CUB and libcu++.
inline std::string cccl_include() { return toolkit_include() + "/cccl"; }
inline std::vector<std::string> toolkit_folders() { return {toolkit_include(), cccl_include()}; }

}  // namespace redtune
