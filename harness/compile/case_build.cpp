#include "harness/compile/case_build.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <iomanip>
#include <ranges>
#include <sstream>

#include "harness/cases/describe.hpp"
#include "runtime/compile/cache.hpp"
#include "runtime/compile/nvcc.hpp"
#include "runtime/errors.hpp"
#include "runtime/files/source_file.hpp"
#include "runtime/files/workspace.hpp"

namespace redtune::harness {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr size_t max_message_bytes = 8000;

bool is_library(const fs::path& file) { return file.extension() == ".so"; }

// The values of a flag, however it is spelt: -Ia,b or -I a or --include-path=a.
Words values_of(const Words& flags, std::string_view brief, std::string_view full) {
  Words values;
  for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
    std::string_view rest = *flag;
    if (!rest.starts_with(brief) && !rest.starts_with(full)) continue;
    rest.remove_prefix(rest.starts_with(full) ? full.size() : brief.size());
    if (rest.starts_with('=')) rest.remove_prefix(1);
    if (rest.empty() && flag + 1 != flags.end()) rest = *++flag;
    for (const auto value : std::views::split(rest, ',')) values.emplace_back(std::string_view(value));
  }
  return values;
}

// One case file's command line, and the hash of all that it reads.
class Recipe {
 public:
  explicit Recipe(const fs::path& file)
      : file_(fs::absolute(file)), flags_(nvcc_flags_in(read_source(file))), nvcc_(find_nvcc()) {
    const auto lacks = [&](std::string_view brief, std::string_view full) {
      return values_of(flags_, brief, full).empty();
    };
    if (lacks("-std", "--std")) flags_.emplace_back("-std=c++17");
    if (lacks("-O", "--optimize")) flags_.emplace_back("-O2");
    if (lacks("-arch", "--gpu-architecture") && lacks("-gencode", "--generate-code"))
      flags_.emplace_back("-arch=native");
  }

  [[nodiscard]] std::string key() const {
    Identity identity;
    identity.add_text(fmt::format("{} {} {} {}", nvcc_.version, flags_, headers_.hash, architectures()));
    Words include = paths_of("-I", "--include-path");
    include.append_range(paths_of("-isystem", "--system-include"));
    include.append_range(nvcc_.folders);
    identity.add_source(file_, include);
    for (const std::string& name : values_of(flags_, "-include", "--pre-include"))
      identity.add_includes("#include \"" + (folder() / name).string() + '"', include,
                            [](const auto&) { return false; });
    for (const std::string& flag : flags_) {
      const fs::path named = folder() / flag;
      if (named.extension().string().starts_with(".c")) identity.add_source(named, include);
      identity.add_data(named);
    }
    for (const std::string& library : values_of(flags_, "-l", "--library")) {
      for (const fs::path path : paths_of("-L", "--library-path"))
        identity.add_data(path / ("lib" + library + ".a"));
    }
    return identity.hash();
  }

  // Returns the compiler's message if it fails.
  [[nodiscard]] std::string build(const std::string& macros, const fs::path& library) const {
    const Workspace workspace;
    for (const auto& [name, text] : headers_.headers) workspace.write(name, text);
    Words words = command(workspace);
    for (const auto& [name, value] : parse_definitions(macros))
      words.push_back(fmt::format("-D{}={}", name, value));
    auto [succeeded, output] = workspace.run(words, compile_time_limit, folder());
    if (!succeeded) {
      boost::replace_all(output, workspace.path(), "");
      if (output.starts_with("nvcc warning : Cannot find valid GPU")) output.erase(0, output.find('\n'));
      return boost::trim_copy(output.substr(0, max_message_bytes));
    }
    // Another process may be loading the same entry, so it appears whole or not at all.
    const fs::path partial =
        fmt::format("{}.{}", library.string(), fs::path(workspace.path()).parent_path().filename().string());
    fs::create_directories(library.parent_path());
    fs::copy_file(workspace.path("case.so"), partial);
    fs::rename(partial, library);
    return {};
  }

 private:
  [[nodiscard]] fs::path folder() const { return file_.parent_path(); }

  [[nodiscard]] Words paths_of(std::string_view brief, std::string_view full) const {
    Words paths = values_of(flags_, brief, full);
    for (std::string& path : paths) path = folder() / path;
    return paths;
  }

  // Hidden symbols keep the builds that one process loads apart. nvcc passes names to a shell, so the file is
  // included by one that has a plain name.
  [[nodiscard]] Words command(const Workspace& workspace) const {
    Words words = {nvcc_.program,
                   "--shared",
                   "--compiler-options=-fPIC,-fvisibility=hidden",
                   "-I" + workspace.path(),
                   "-o",
                   workspace.path("case.so"),
                   workspace.write("redtune_case.cu", fmt::format("#include \"{}\"\n", file_.string()))};
    words.append_range(flags_);
    for (const std::string& path : paths_of("-L", "--library-path"))
      words.push_back("--linker-options=-rpath=" + path);
    return words;
  }

  // What `native` comes to on this machine.
  [[nodiscard]] std::string architectures() const {
    const Workspace workspace;
    Words words = command(workspace);
    words.emplace_back("--dryrun");
    const auto [succeeded, output] = workspace.run(words, compile_time_limit, folder());
    if (!succeeded) throw InputError(boost::trim_copy(output.substr(0, max_message_bytes)));
    const size_t start = std::min(output.find("__CUDA_ARCH_LIST__="), output.size());
    return output.substr(start, output.find(' ', start) - start);
  }

  fs::path file_;
  Words flags_;
  Nvcc nvcc_;
  SourceTree headers_ = load_sources("");
};

fs::path entry_for(const KernelSpec& spec, const std::string& macros) {
  const fs::path cache = default_cache_folder();
  if (cache.empty())
    throw CannotMeasure("a case is built in the compile cache; set REDTUNE_CACHE_DIR or HOME");
  // The file's own values need no second build.
  const bool as_written = macros == definitions_text(spec.as_case->macros);
  return fs::absolute(cache / (digest(spec.as_case->key + (as_written ? "" : macros)) + ".so"));
}

std::expected<std::string, std::string> build_with(const Recipe& recipe, const KernelSpec& spec,
                                                   const std::string& macros) {
  std::string library = entry_for(spec, macros);
  if (fs::exists(library)) return library;
  if (std::string error = recipe.build(macros, library); !error.empty())
    return std::unexpected(std::move(error));
  if (Recipe(spec.source).key() == spec.as_case->key) return library;
  fs::remove(library);
  throw CannotMeasure(fmt::format("{}, or a file that it reads, changed during the run", spec.source));
}

}  // namespace

Words nvcc_flags_in(const std::string& source) {
  Words flags;
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    boost::trim_left(line);
    if (!line.starts_with("//")) continue;
    const size_t colon = line.find(':');
    if (colon == std::string::npos || !boost::iequals(boost::trim_copy(line.substr(2, colon - 2)), "nvcc"))
      continue;
    std::istringstream words(line.substr(colon + 1));
    for (std::string word; words >> std::quoted(word);) flags.push_back(word);
  }
  return flags;
}

KernelSpec read_case(const std::string& file, const std::string& name) {
  KernelSpec stub = {.source = file, .as_case = CaseSpec{}};
  std::string library = file;
  if (is_library(file)) {
    Identity identity;
    identity.add_data(file);
    stub.as_case->key = identity.hash();
  } else {
    const Recipe recipe(file);
    stub.as_case->key = recipe.key();
    const auto built = build_with(recipe, stub, "");
    if (!built) throw InputError("it does not compile:\n" + built.error());
    library = *built;
  }
  KernelSpec spec = describe_case(LoadedCase(library, name));
  if (is_library(file) && !spec.as_case->macros.empty())
    throw InputError("c.macro needs the source, to compile it again; in a library, use c.constant");
  spec.file = spec.source = file;
  spec.as_case->key = stub.as_case->key;
  return spec;
}

std::expected<std::string, std::string> build_case(const KernelSpec& spec, const std::string& macros) {
  // A report does not store the key.
  if (spec.as_case->key.empty()) return build_case(read_case(spec.source, spec.kernel), macros);
  if (is_library(spec.source)) return spec.source;
  if (std::string library = entry_for(spec, macros); fs::exists(library)) return library;
  return build_with(Recipe(spec.source), spec, macros);
}

std::expected<LoadedCase, std::string> load_case(const KernelSpec& spec, const std::string& macros) {
  return build_case(spec, macros).transform([&](const std::string& library) {
    return LoadedCase(library, spec.kernel);
  });
}

}  // namespace redtune::harness
