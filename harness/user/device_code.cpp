#include "harness/user/device_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <optional>

#include "harness/user/declarations.hpp"
#include "harness/user/expression.hpp"
#include "runtime/files/source_file.hpp"

namespace redtune::harness {
namespace {

namespace fs = std::filesystem;
using Text = std::string_view;

// Stands in for the C headers. NVRTC has the functions built in, but not these names.
constexpr Text c_names = R"(#pragma once
typedef signed char int8_t; typedef unsigned char uint8_t; typedef short int16_t;
typedef unsigned short uint16_t; typedef int int32_t; typedef unsigned uint32_t; typedef long long int64_t;
typedef unsigned long long uint64_t; typedef int64_t intptr_t; typedef uint64_t uintptr_t; typedef long ssize_t;
typedef unsigned uint; typedef unsigned short ushort; typedef unsigned long ulong;
namespace std {
using ::int8_t; using ::uint8_t; using ::int16_t; using ::uint16_t; using ::int32_t; using ::uint32_t;
using ::int64_t; using ::uint64_t; using ::uintptr_t; using ::size_t; using ::ptrdiff_t;
}
)";

constexpr auto c_macros =
    std::to_array<std::pair<Text, Text>>({{"FLT_MAX", "3.402823466e38f"},
                                          {"FLT_MIN", "1.175494351e-38f"},
                                          {"FLT_EPSILON", "1.192092896e-7f"},
                                          {"DBL_MAX", "1.7976931348623157e308"},
                                          {"DBL_MIN", "2.2250738585072014e-308"},
                                          {"INFINITY", "__builtin_bit_cast(float, 0x7f800000)"},
                                          {"HUGE_VALF", "__builtin_bit_cast(float, 0x7f800000)"},
                                          {"HUGE_VAL", "__builtin_bit_cast(double, 0x7ffull << 52)"},
                                          {"NAN", "__builtin_bit_cast(float, 0x7fc00000)"},
                                          {"INT_MAX", "2147483647"},
                                          {"INT32_MAX", "2147483647"},
                                          {"INT_MIN", "(-2147483647 - 1)"},
                                          {"INT32_MIN", "(-2147483647 - 1)"},
                                          {"UINT_MAX", "4294967295u"},
                                          {"UINT32_MAX", "4294967295u"},
                                          {"LLONG_MAX", "9223372036854775807ll"},
                                          {"INT64_MAX", "9223372036854775807ll"},
                                          {"LLONG_MIN", "(-9223372036854775807ll - 1)"},
                                          {"INT64_MIN", "(-9223372036854775807ll - 1)"},
                                          {"UINT64_MAX", "18446744073709551615ull"}});

// The toolkit's own standard library takes most of a second to compile, so only code that names one of these
// gets it.
constexpr auto library_names = std::to_array<std::pair<Text, Text>>({{"numeric_limits", "limits"},
                                                                     {"is_same", "type_traits"},
                                                                     {"is_same_v", "type_traits"},
                                                                     {"conditional_t", "type_traits"},
                                                                     {"enable_if_t", "type_traits"},
                                                                     {"is_integral_v", "type_traits"},
                                                                     {"is_floating_point_v", "type_traits"}});

// The toolkit's headers for the host. NVRTC has their device side built in.
constexpr auto host_headers = std::to_array<Text>(
    {"cuda.h", "cuda_runtime", "device_", "cuda_profiler", "cuda_device_runtime", "driver_", "cublas", "nvtx",
     "nvToolsExt", "vector_", "builtin_types", "curand.h", "sm_"});

struct File {
  fs::path path;
  std::string text;
  Outline outline;
};

struct Directive {
  Text verb;
  Text rest;
};

Text without_indent(Text text) { return text.substr(std::min(text.find_first_not_of(" \t"), text.size())); }

Directive parse_directive(Text text) {
  text = without_indent(text.substr(1));
  const Text verb = leading_word(text);
  return {verb, without_indent(text.substr(verb.size()))};
}

// The name between the quotes or the angle brackets; empty for any other directive.
Text included_name(Directive directive) {
  if (directive.verb != "include" || directive.rest.find_first_of("\"<") != 0) return {};
  return directive.rest.substr(1, directive.rest.find_first_of("\">", 1) - 1);
}

std::optional<fs::path> find_in(const std::vector<std::string>& folders, Text name) {
  for (const std::string& folder : folders) {
    std::error_code ignored;
    if (const fs::path path = fs::path(folder) / name; fs::is_regular_file(path, ignored))
      return path.lexically_normal();
  }
  return std::nullopt;
}

// By where each starts in a file's text: how much to take out, and what to put in.
using Edits = std::map<const char*, std::pair<size_t, std::string>>;

std::string edited(const File& file, const Edits& edits) {
  std::string text = line_directive(file.path.string());
  const char* done = file.text.data();
  for (const auto& [start, edit] : edits) {
    text.append(done, start).append(edit.second);
    done = start + edit.first;
    text.append(std::count(start, done, '\n'), '\n');
  }
  return text.append(done, file.text.data() + file.text.size()) + '\n';
}

class Extractor {
 public:
  explicit Extractor(const SourceRequest& request) : request_(request) {}

  DeviceCode run() {
    code_.include_line = include_line(load(request_.file));
    code_.words = tested_;
    use(request_.wanted);
    for (bool grew = true; grew;) {
      grew = false;
      for (const File& file : files_) {
        for (const Declaration& declaration : file.outline.declarations) {
          if (kept_.contains(&declaration) || !is_needed(declaration)) continue;
          kept_.insert(&declaration);
          for (const Text token : declaration.tokens) use(token);
          grew = true;
        }
      }
    }
    for (size_t i = 0; i < files_.size(); ++i) {
      code_.headers[header_name(i)] = device_part(files_[i]);
      code_.whole.headers[header_name(i)] = with_values(files_[i]);
    }
    code_.headers["redtune_standard.h"] = standard_header();
    return std::move(code_);
  }

 private:
  static std::string header_name(size_t file) { return fmt::format("redtune_own_{}.h", file); }
  static std::string include_line(size_t file) { return fmt::format("#include \"{}\"", header_name(file)); }

  std::optional<fs::path> local_file(const File& from, Directive directive) const {
    const Text name = included_name(directive);
    if (name.empty() || name.starts_with("redtune/")) return std::nullopt;
    std::vector<std::string> folders = request_.include;
    if (directive.rest[0] == '"') folders.insert(folders.begin(), from.path.parent_path());
    return find_in(folders, name);
  }

  size_t load(const fs::path& path) {
    const auto [entry, is_new] = numbers_.emplace(fs::weakly_canonical(fs::absolute(path)), files_.size());
    if (!is_new) return entry->second;
    File& file = files_.emplace_back(File{path, read_source(path)});
    file.outline = outline_of(file.text);
    if (!std::ranges::contains(code_.whole.folders, path.parent_path().string()))
      code_.whole.folders.push_back(path.parent_path());
    for (const Text text : file.outline.directives) {
      const Directive directive = parse_directive(text);
      if (directive.verb == "define") macros_.emplace(leading_word(directive.rest), directive.rest);
      if (directive.verb == "if" || directive.verb == "ifdef" || directive.verb == "ifndef" ||
          directive.verb == "elif")
        tested_.merge(words_in(directive.rest));
      if (directive.verb == "include" && included_name(directive).empty()) code_.has_unread_code = true;
      if (const auto included = local_file(file, directive)) load(*included);
    }
    return entry->second;
  }

  void use(Text text) {
    if (text.starts_with('"')) return;
    for (const std::string& word : words_in(text)) {
      code_.words.insert(word);
      if (request_.macros.contains(word) || !used_.insert(word).second) continue;
      const auto [first, end] = macros_.equal_range(word);
      for (auto macro = first; macro != end; ++macro) use(macro->second);
    }
  }

  bool mentions_device(Text text, int macro_depth = 4) const {
    for (const std::string& word : words_in(text)) {
      if (word == "__device__" || word == "__global__" || word == "__constant__" || word == "__shared__" ||
          word == "constexpr" || word == "REDTUNE_INLINE" || word == "REDTUNE_DEVICE") {
        return true;
      }
      const auto [first, end] = macros_.equal_range(word);
      for (auto macro = first; macro != end && macro_depth > 0; ++macro) {
        if (mentions_device(macro->second.substr(word.size()), macro_depth - 1)) return true;
      }
    }
    return false;
  }

  bool is_needed(const Declaration& declaration) const {
    const auto is_used = [&](Text name) { return used_.contains(name); };
    if (!declaration.is_function) {
      // Whatever is used could come from `using namespace`; but std and thrust are the host's as a rule.
      if (declaration.tokens[0] == "using" && declaration.has("namespace"))
        return !declaration.has("std") && !declaration.has("thrust");
      return std::ranges::any_of(declaration.names, is_used);
    }
    const bool is_macro_call = declaration.names.contains(declaration.tokens[0]);
    const bool named = declaration.names.empty() || std::ranges::any_of(declaration.names, is_used);
    if (!named && !is_macro_call && !declaration.has("operator")) return false;
    const auto body = std::ranges::find(declaration.tokens, "{");
    return std::any_of(declaration.tokens.begin(), body, [&](Text token) { return mentions_device(token); });
  }

  // What takes the place of an #include.
  std::string replacement(const File& file, Directive directive) {
    if (const auto local = local_file(file, directive)) return include_line(load(*local));
    const Text name = included_name(directive);
    const bool is_ours = name.starts_with("redtune/");
    if (is_ours)
      return fmt::format("#include \"{}\"", name == "redtune/reduce.cuh" ? "redtune/kernel.cuh" : name);
    const bool in_toolkit = find_in(request_.toolkit, name).has_value();
    const bool for_host =
        std::ranges::any_of(host_headers, [&](Text start) { return name.starts_with(start); });
    const Text library = leading_word(name);
    const bool idle = (library == "cub" || library == "thrust" || library == "cooperative_groups") &&
                      !used_.contains(library);
    if (!in_toolkit && directive.rest[0] == '"') code_.not_found.emplace_back(name);
    const bool is_third_party = name.ends_with(".cuh") || (name.contains('/') && !name.starts_with("sys/"));
    if (!in_toolkit && is_third_party) code_.has_unread_code = true;
    if (!in_toolkit || for_host || idle || name.ends_with("_vector.h"))
      return "#include \"redtune_standard.h\"";
    code_.uses_libraries = true;
    return fmt::format("#include <{}>", name == "cub/cub.cuh" ? "redtune_cub.h" : name);
  }

  bool sets_given_macro(Directive directive) const {
    return (directive.verb == "define" || directive.verb == "undef") &&
           request_.macros.contains(std::string(leading_word(directive.rest)));
  }

  std::string device_part(const File& file) {
    Edits edits;
    for (const Declaration& declaration : file.outline.declarations) {
      if (kept_.contains(&declaration)) continue;
      for (const Text token : declaration.tokens) edits[token.data()] = {token.size(), ""};
    }
    for (const Text text : file.outline.directives) {
      const Directive directive = parse_directive(text);
      if (!included_name(directive).empty()) edits[text.data()] = {text.size(), replacement(file, directive)};
      if (sets_given_macro(directive)) edits[text.data()] = {text.size(), ""};
    }
    return edited(file, edits);
  }

  // An #if may come before the file's own definition, or skip it.
  void note_set_in_place(const std::string& name) {
    if (!tested_.contains(name)) code_.whole.set_in_place.insert(name);
  }

  // The old value stays under another name, so there is no need to find where it ends:
  // `const int N = REDTUNE_VALUE_N, redtune_old_N = 4;`.
  void give_value(const Declaration& declaration, const std::string& name, Edits& edits) {
    if (declaration.is_function || !declaration.names.contains(name)) return;
    const Text token = *declaration.names.find(name);
    if (declaration.tokens[0] == "using" || declaration.tokens[0] == "typedef") {
      edits[declaration.tokens[0].data()].second += fmt::format("using {} = {}; ", name, value_macro(name));
      edits[token.data()] = {0, "redtune_old_"};
    } else {
      edits[token.data()] = {0, fmt::format("{} = {}, redtune_old_", name, value_macro(name))};
    }
    note_set_in_place(name);
  }

  std::string with_values(const File& file) {
    Edits edits;
    for (const Declaration& declaration : file.outline.declarations) {
      for (const std::string& name : request_.macros) give_value(declaration, name, edits);
    }
    for (const Text text : file.outline.directives) {
      const Directive directive = parse_directive(text);
      if (const auto local = local_file(file, directive))
        edits[text.data()] = {text.size(), include_line(load(*local))};
      if (!sets_given_macro(directive)) continue;
      edits[text.data()] = {text.size(), ""};
      if (directive.verb == "undef") continue;
      const std::string name(leading_word(directive.rest));
      edits[text.data()].second = fmt::format("#define {} {}", name, value_macro(name));
      note_set_in_place(name);
    }
    return edited(file, edits);
  }

  std::string standard_header() {
    // CUB's own umbrella header refuses NVRTC.
    code_.headers["redtune_cub.h"] =
        "#include <cub/block/block_load.cuh>\n#include <cub/block/block_reduce.cuh>\n"
        "#include <cub/warp/warp_reduce.cuh>\n";
    std::string text(c_names);
    for (const auto& [name, header] : library_names) {
      if (!used_.contains(name)) continue;
      code_.uses_libraries = true;
      text += fmt::format("#include <cuda/std/{}>\nnamespace std {{ using cuda::std::{}; }}\n", header, name);
    }
    for (const auto& [name, value] : c_macros) {
      if (used_.contains(name)) text += fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", name, value);
    }
    if (used_.contains("std"))
      text += "namespace std { using ::min; using ::max; using ::abs; using ::fabs; }\n";
    return text;
  }

  const SourceRequest& request_;
  std::deque<File> files_;  // Outlines view the texts, which so must not move.
  std::map<fs::path, size_t> numbers_;
  std::multimap<Text, Text> macros_;
  std::set<std::string, std::less<>> used_;
  std::set<std::string> tested_;  // The names in #if and its kin.
  std::set<const Declaration*> kept_;
  DeviceCode code_;
};

}  // namespace

DeviceCode extract_device_code(const SourceRequest& request) { return Extractor(request).run(); }

std::string line_directive(const std::string& file) {
  std::string name = file;
  std::ranges::replace_if(name, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; }, '_');
  return fmt::format("#line 1 \"{}\"\n", name);
}

}  // namespace redtune::harness
