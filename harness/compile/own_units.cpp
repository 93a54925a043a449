#include "harness/compile/own_units.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>

#include "harness/user/device_code.hpp"
#include "runtime/compile/cache.hpp"
#include "runtime/compile/fallback.hpp"
#include "runtime/compile/toolkit.hpp"
#include "runtime/errors.hpp"

namespace redtune::harness {
namespace {

constexpr std::pair<std::string_view, std::string_view> embedded[] = {
#include "harness/embedded_own.inc"
};

DeviceCode device_code(SourceRequest request, SourceTree& tree) {
  request.toolkit = toolkit_folders();
  DeviceCode code = extract_device_code(request);
  tree.headers.merge(code.headers);
  for (const auto& [name, text] : embedded) {
    tree.headers.emplace(name, text);
    code.whole.headers.emplace(name, text);
  }
  return code;
}

// A sweep is mostly compiles, and a small kernel's compile is mostly NVRTC's own overhead.
std::vector<std::string> options_for(const DeviceCode& code) {
  std::vector<std::string> options = {fmt::format("-I{}", cccl_include())};
  const bool uses_runtime = std::ranges::any_of(code.words, [](const std::string& word) {
    return word.starts_with("cuda") || word.starts_with("tex") || word.starts_with("surf");
  });
  if (CUDART_VERSION >= 12040 && !uses_runtime && !code.uses_libraries) options.emplace_back("--minimal");
  return options;
}

// If not, the kernel is misnamed or out of the extractor's sight, and the code's words say nothing of it.
bool has_kernel(const DeviceCode& code) { return code.words.contains("__global__"); }

bool may_be_atomic(const std::string& word) {
  static const std::set<std::string> opaque = {"asm",    "__asm", "__asm__", "cub", "cooperative_groups",
                                               "thrust", "cuda",  "redtune"};
  return boost::icontains(word, "atomic") || opaque.contains(word);
}

std::string operator_object(const OperatorSpec& spec) {
  return spec.expression + (spec.expression.ends_with('}') || spec.expression.ends_with(')') ? "" : "{}");
}

}  // namespace

KernelSource::KernelSource(KernelSpec spec) : spec_(std::move(spec)), tree_(std::make_shared<SourceTree>()) {
  std::string wanted = spec_.kernel;
  for (const auto& [name, values] : spec_.swept) {
    macros_.insert(name);
    wanted += fmt::format(" {}", fmt::join(values, " "));
  }
  for (const auto& [name, expression] : spec_.tied) macros_.insert(name);
  std::erase_if(macros_, [&](const std::string& name) { return words_in(spec_.kernel).contains(name); });
  DeviceCode code = device_code({spec_.source, spec_.include, {}, wanted, macros_}, *tree_);
  for (const std::string& name : macros_) {
    if (code.words.contains(name) || !has_kernel(code)) continue;
    throw InputError(fmt::format("{}: the parameter {} appears neither in '{}' nor in the code that it runs",
                                 spec_.file, name, spec_.kernel));
  }
  seal(*tree_);
  options_ = options_for(code);
  text_ = code.include_line;
  not_found_ = std::move(code.not_found);
  fallback_ = std::make_shared<Fallback>(SourceTree{std::move(code.whole.headers)},
                                         SearchPath{std::move(code.whole.folders), spec_.include});
  set_in_place_ = std::move(code.whole.set_in_place);
  may_use_atomics_ =
      !has_kernel(code) || code.has_unread_code || std::ranges::any_of(code.words, may_be_atomic);
}

Unit KernelSource::unit(const std::string& definitions, u32 architecture) const {
  const Definitions values = parse_definitions(definitions);
  std::string kernel;
  for (std::string_view rest = spec_.kernel; !rest.empty();) {
    const std::string word(rest.substr(0, std::max<size_t>(leading_word(rest).size(), 1)));
    kernel += values.contains(word) ? values.at(word) : word;
    rest.remove_prefix(word.size());
  }
  std::string for_nvrtc;
  std::string for_nvcc;
  for (const std::string& name : macros_) {
    for_nvrtc += fmt::format("#define {} {}\n", name, values.at(name));
    for_nvcc += fmt::format("#define {} {}\n", value_macro(name), values.at(name));
    if (!set_in_place_.contains(name)) for_nvcc += fmt::format("#define {} {}\n", name, value_macro(name));
  }
  // Ours comes first, so that the user's macros cannot touch it.
  const auto text_with = [&](const std::string& macros) {
    return fmt::format(
        "#include \"redtune/own/type_codes.cuh\"\n{}{}\n"
        "{}using RedtuneOwnCodes = redtune_own::Parameters<decltype(&{})>::Codes;\n",
        macros, text_, line_directive(spec_.file), kernel);
  };
  Unit unit{.tree = tree_,
            .text = text_with(for_nvrtc),
            .kernels = {kernel, "&redtune_own::signature_symbol<RedtuneOwnCodes>"},
            .options = usual_options(architecture),
            .fallback = fallback_,
            .fallback_text = text_with(for_nvcc)};
  unit.options.append_range(options_);
  return unit;
}

std::string KernelSource::explain(const std::string& error) const {
  if (error.empty() || not_found_.empty()) return error;
  return fmt::format("{}\nNot found, and left out: {}. The spec's \"include\" adds folders to search.", error,
                     fmt::join(not_found_, ", "));
}

// Each code is mangled as Li<number>E.
Signature signature_of(const Binary& kernel) {
  const std::string& name = kernel.symbols.at(1);
  Signature signature;
  for (size_t place = name.find("Li"); place != std::string::npos; place = name.find("Li", place + 2)) {
    int code = 0;
    if (std::from_chars(&name[place + 2], name.data() + name.size(), code).ec == std::errc{})
      signature.push_back({static_cast<Type>(code % 16), (code & 16) != 0, (code & 32) != 0});
  }
  return signature;
}

void check_compiles(const KernelSpec& spec, const std::string& definitions) {
  // Every supported toolkit knows sm_90, which has bf16 arithmetic, warp reductions and clusters.
  constexpr u32 architecture = 90;
  const KernelSource source(spec);
  const Binary binary = compile_cached(source.unit(definitions, architecture), default_cache_folder());
  if (!binary.error.empty())
    throw InputError(fmt::format("{} does not compile:\n{}", spec.kernel, source.explain(binary.error)));
  check_signature(spec, signature_of(binary));
}

Sources tree_with_operator(const SourceTree& library, const OperatorSpec& spec) {
  auto tree = std::make_shared<SourceTree>(library);
  const DeviceCode code = device_code({.file = spec.file, .wanted = spec.expression}, *tree);
  tree->headers["redtune/own/operator.hpp"] = fmt::format(
      "#include \"redtune/operators.hpp\"\n{}\n{}using RedtuneOwnOperator = decltype({});\n"
      "namespace redtune::own {{ using Operator = ::RedtuneOwnOperator; }}\n",
      code.include_line, line_directive("--op"), operator_object(spec));
  seal(*tree);
  return tree;
}

Unit serial_unit(Sources tree, const OperatorSpec& spec, Type type, u32 architecture) {
  Unit unit{
      std::move(tree),
      fmt::format(
          "#include \"redtune/own/operator.hpp\"\n#include \"redtune/own/serial.cuh\"\n{3}"
          "static_assert(redtune::own::is_named<RedtuneOwnOperator>(\"{0}\"), \"its name must be {0}\");\n"
          "__global__ void redtune_describe(redtune::own::Facts* facts) {{\n"
          "  redtune::own::describe<RedtuneOwnOperator, {1}>({2}, facts);\n}}\n",
          plain_name(spec.expression), cuda_name_of(type), operator_object(spec), line_directive("--op")),
      {"redtune_describe"},
      usual_options(architecture)};
  for (const char* kernel : {"try_laws", "fold_parts", "fold_states"})
    unit.kernels.push_back(
        fmt::format("redtune::own::{}<RedtuneOwnOperator, {}>", kernel, cuda_name_of(type)));
  return unit;
}

}  // namespace redtune::harness
