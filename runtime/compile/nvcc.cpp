#include "runtime/compile/nvcc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cstdlib>
#include <sstream>

#include "runtime/compile/toolkit.hpp"
#include "runtime/errors.hpp"
#include "runtime/files/workspace.hpp"

namespace redtune {
namespace {

namespace fs = std::filesystem;

std::string environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

std::string nvcc_program() {
  if (std::string chosen = environment("REDTUNE_NVCC"); !chosen.empty()) return chosen;
  return toolkit_program("nvcc");
}

// g++ -v and clang++ -v list them alike, each on a line that starts with a space.
std::vector<std::string> folders_in(const std::string& log) {
  std::istringstream lines(log.substr(std::min(log.find("#include <...>"), log.size())));
  std::string line;
  std::getline(lines, line);
  std::vector<std::string> folders;
  while (std::getline(lines, line) && line.starts_with(' ')) folders.push_back(line.substr(1));
  return folders;
}

// nvcc has no call that gives a mangled name. A table of the kernels' addresses instantiates them, and the
// PTX spells it out: `.global .u64 redtune_symbols[2] = {_Z1kPf, generic(_Z1v)};`.
std::string symbol_table(const std::vector<std::string>& kernels) {
  std::string text = "\n__device__ const void* redtune_symbols[] = {";
  for (const std::string& kernel : kernels) text += fmt::format("(const void*)({}), ", kernel);
  return text + "};\n";
}

// Takes the table out of the PTX, since nothing that runs needs it.
std::vector<std::string> take_symbols(std::string& ptx) {
  const size_t table = ptx.find(" redtune_symbols[");
  if (table == std::string::npos) return {};
  const size_t open = ptx.find('{', table) + 1;
  std::istringstream entries(ptx.substr(open, ptx.find('}', open) - open));
  std::vector<std::string> symbols;
  for (std::string entry; std::getline(entries >> std::ws, entry, ',');)
    symbols.push_back(entry.starts_with("generic(") ? entry.substr(8, entry.size() - 9) : entry);
  const size_t line = ptx.rfind('\n', table);
  ptx.erase(line, ptx.find('\n', open) - line);
  return symbols;
}

}  // namespace

Nvcc find_nvcc() {
  Nvcc nvcc{nvcc_program()};
  const Workspace workspace;
  const auto output_of = [&](std::vector<std::string> words) {
    const auto [succeeded, output] = workspace.run(std::move(words));
    if (succeeded) return boost::trim_copy(output);
    // The cause is at the end, after what -v prints.
    const std::string cause = output.substr(output.size() - std::min(output.size(), max_error_bytes / 4));
    throw CannotMeasure(
        fmt::format("{} cannot compile an empty file: {}", nvcc.program, boost::trim_copy(cause)));
  };
  nvcc.version = output_of({nvcc.program, "--version"});
  for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"})
    nvcc.version += '\n' + environment(variable);
  nvcc.folders = folders_in(output_of({nvcc.program, "--preprocess", "--compiler-options=-v", "-o",
                                       workspace.path("empty.ii"), workspace.write("empty.cu", "")}));
  return nvcc;
}

Binary compile(const Nvcc& nvcc, const Unit& unit, const SearchPath& search) {
  const Workspace workspace;
  for (const auto& [name, text] : unit.tree->headers) workspace.write(name, text);
  const std::string architecture = *std::ranges::find_if(
      unit.options, [](const std::string& option) { return option.starts_with("--gpu-architecture"); });
  const std::vector<std::string> common = {nvcc.program, architecture, "--disable-warnings",
                                           "--keep",     "--keep-dir", workspace.path()};

  // nvcc splits its options at commas and passes them to a shell, so it gets links with plain names in place
  // of the user's folders.
  std::map<std::string, std::string> links;
  const auto link_to = [&](const std::string& folder) {
    std::string link = workspace.link(fmt::format("folder{}", links.size()), folder);
    links[link + '/'] = fs::path(folder) / "";
    return link;
  };
  const auto failure = [&](std::string output) {
    for (const auto& [link, folder] : links) boost::replace_all(output, link, folder);
    boost::replace_all(output, workspace.path(), "");
    return Binary{boost::trim_copy(output.substr(0, max_error_bytes))};
  };

  // NVRTC, too, lets device code call constexpr functions and lambdas.
  std::vector<std::string> words = common;
  words.insert(words.end(), {"--ptx", "--std=c++17", "--expt-relaxed-constexpr", "--extended-lambda", "-o",
                             workspace.path("whole.ptx"),
                             workspace.write("redtune.cu", unit.text + symbol_table(unit.kernels))});
  for (const std::string& folder : search.quoted)
    words.push_back("--compiler-options=-iquote" + link_to(folder));
  for (const std::string& folder : search.include) words.push_back("-I" + link_to(folder));
  if (const Workspace::Run run = workspace.run(words); !run.succeeded) return failure(run.output);

  std::string ptx = workspace.read("whole.ptx");
  std::vector<std::string> symbols = take_symbols(ptx);
  if (symbols.size() != unit.kernels.size())
    return {fmt::format("nvcc's PTX has no symbol for {}; is it a __global__ function?", unit.kernels.at(0))};

  // A file may have hundreds of other kernels, which would take most of the time.
  words = common;
  words.insert(words.end(), {"--cubin", "--ptxas-options=--entry=" + symbols[0], "-o",
                             workspace.path("one.cubin"), workspace.write("one.ptx", ptx)});
  if (const Workspace::Run run = workspace.run(words); !run.succeeded) return failure(run.output);
  return {{}, std::move(symbols), workspace.read("one.cubin")};
}

}  // namespace redtune
