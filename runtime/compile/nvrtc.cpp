#include "runtime/compile/nvrtc.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <utility>

#include "redtune/args.hpp"
#include "runtime/compile/toolkit.hpp"
#include "runtime/errors.hpp"
#include "runtime/operators.hpp"

namespace redtune {
namespace {

// Indexed by Type.
constexpr std::array<std::string_view, 12> cuda_type_names = {
    "__half", "__nv_bfloat16",  "float", "double",   "signed char",  "unsigned char",
    "short",  "unsigned short", "int",   "unsigned", "redtune::i64", "redtune::u64"};

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS)
    throw CannotMeasure(fmt::format("NVRTC failed: {}", nvrtcGetErrorString(result)));
}

std::string complaint(nvrtcProgram program, nvrtcResult result) {
  size_t size = 0;
  check(nvrtcGetProgramLogSize(program, &size));
  std::string log(size, '\0');
  check(nvrtcGetProgramLog(program, log.data()));
  log.resize(std::min(log.find_last_not_of(std::string_view("\n\0", 2)) + 1, max_error_bytes));
  return log.empty() ? nvrtcGetErrorString(result) : log;
}

// In ascending order.
std::vector<int> supported_architectures() {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> architectures(count);
  check(nvrtcGetSupportedArchs(architectures.data()));
  return architectures;
}

void check_supported(u32 architecture) {
  const std::vector<int> supported = supported_architectures();
  const auto wanted = static_cast<int>(architecture);
  if (std::ranges::contains(supported, wanted)) return;
  if (wanted < supported.front()) {
    throw CannotMeasure(
        fmt::format("NVRTC {} is too new for this GPU: it compiles for sm_{} and later, not sm_{}; use an "
                    "older CUDA Toolkit",
                    compiler_version(), supported.front(), wanted));
  }
  throw CannotMeasure(
      fmt::format("NVRTC {} is too old for this GPU: it does not know sm_{}; upgrade the CUDA Toolkit, and "
                  "build redtune with it",
                  compiler_version(), wanted));
}

// nvrtcVersion() leaves out the build, which only compiled code can see. It comes back in a mangled name, as
// Li<number>E.
std::string find_compiler_version() {
  const Binary probe =
      compile({std::make_shared<SourceTree>(),
               "constexpr int build = __CUDACC_VER_BUILD__;\n"
               "template <int> __global__ void probe() {}",
               {"probe<build>"},
               {fmt::format("--gpu-architecture=sm_{}", supported_architectures().front())}});
  if (!probe.error.empty()) throw CannotMeasure("NVRTC cannot compile an empty kernel: " + probe.error);
  const std::string& name = probe.symbols.front();
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor));
  return fmt::format("{}.{}.{}", major, minor, std::stoi(name.substr(name.find("Li") + 2)));
}

}  // namespace

std::string_view cuda_name_of(Type type) { return cuda_type_names.at(std::to_underlying(type)); }

// Without the last, NVRTC takes a generic lambda for a host function.
std::vector<std::string> usual_options(u32 architecture) {
  check_supported(architecture);
  return {fmt::format("--gpu-architecture=sm_{}", architecture), "--std=c++17",
          "--device-as-default-execution-space"};
}

Unit variant_unit(Sources tree, Variant variant, const Reduction& reduction, u32 architecture) {
  const auto& [op, type, problem, memory, batch] = reduction;
  const auto known = std::ranges::find(built_in_operators(), op, &OperatorInfo::name);
  const bool own = tree->headers.contains("redtune/own/operator.hpp");
  if (!own && known == built_in_operators().end())
    throw InputError(fmt::format("there is no operator '{}'", op));
  const std::string_view element = cuda_name_of(type);
  std::string applied = fmt::format("redtune::{}", own ? "own::Operator" : known->type_name);
  if (memory != Memory::device) applied = fmt::format("redtune::Unfinished<{}, {}>", applied, element);
  const auto kernel = [&](std::string_view stage) {
    const char* name = info(variant).name;
    if (reduction.batch)
      return fmt::format("redtune::batch_kernel<redtune::Variant::{}, {}, {}>", name, applied, element);
    return fmt::format("redtune::reduce_kernel<redtune::Variant::{}, redtune::Stage::{}, {}, {}>", name,
                       stage, applied, element);
  };
  Unit unit{std::move(tree),
            fmt::format("#include \"redtune/kernel.cuh\"\n"
                        "static_assert(redtune::launch_interface_version == {},\n"
                        "              \"these kernels take other launches than this redtune makes\");\n",
                        launch_interface_version),
            {kernel("main")},
            usual_options(architecture)};
  if (own) unit.text += "#include \"redtune/own/operator.hpp\"\n";
  if (memory != Memory::device) unit.text += "#include \"redtune/host/unfinished.hpp\"\n";
  if (batch) unit.text += "#include \"redtune/batch/kernel.cuh\"\n";
  if (problem.layout == Layout::whole && !batch) unit.kernels.push_back(kernel("partials"));
  return unit;
}

Binary compile(const Unit& unit) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const auto& [name, text] : unit.tree->headers) {
    names.push_back(name.c_str());
    texts.push_back(text.c_str());
  }
  const std::string include = "--include-path=" + toolkit_include();
  std::vector<const char*> options = {include.c_str(), "--disable-warnings"};
  // NVRTC's own cache starts the driver in every process, and we have ours.
  if (CUDART_VERSION >= 12090) options.push_back("--no-cache");
  for (const std::string& option : unit.options) options.push_back(option.c_str());

  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, unit.text.c_str(), "redtune.cu", static_cast<int>(names.size()),
                           texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);
  for (const std::string& kernel : unit.kernels) check(nvrtcAddNameExpression(program, kernel.c_str()));
  const nvrtcResult result = nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  if (result != NVRTC_SUCCESS) return {complaint(program, result)};

  Binary binary;
  for (const std::string& kernel : unit.kernels) {
    const char* symbol = nullptr;
    check(nvrtcGetLoweredName(program, kernel.c_str(), &symbol));
    binary.symbols.emplace_back(symbol);
  }
  size_t size = 0;
  check(nvrtcGetCUBINSize(program, &size));
  binary.cubin.resize(size);
  check(nvrtcGetCUBIN(program, binary.cubin.data()));
  return binary;
}

const std::string& compiler_version() {
  static const std::string version = find_compiler_version();
  return version;
}

}  // namespace redtune
