#include "tuner/search/precompile.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "redtune/host/cores.hpp"
#include "tuner/base/budget.hpp"
#include "tuner/input/case_file.hpp"

namespace redtune::tuner {
namespace {

bool has_compile_command = false;

// Zero if it could not be started.
pid_t start(std::vector<std::string>& words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  return posix_spawn(&child, "/proc/self/exe", nullptr, nullptr, arguments.data(), environ) == 0 ? child : 0;
}

}  // namespace

void use_compile_command(bool use) { has_compile_command = use; }

void precompile(const harness::KernelSpec& spec, const std::set<std::string>& definitions, u32 architecture,
                double limit_s) {
  const size_t count = std::min<size_t>({definitions.size(), usable_cores(), 32});
  if (!has_compile_command || count < 2) return;
  std::vector<std::vector<std::string>> commands(
      count, {"redtune", "compile", "--", address_of(spec, spec.file), std::to_string(architecture)});
  // Neighbours cost about the same, so dealing them out in turn evens the load.
  size_t next = 0;
  for (const std::string& text : definitions) commands[next++ % count].push_back(text);
  const Budget budget(limit_s);
  std::vector<pid_t> children(count);
  std::ranges::transform(commands, children.begin(), start);
  for (const pid_t child : children) {
    while (child != 0 && waitpid(child, nullptr, WNOHANG) == 0) {
      if (budget.left_s() == 0) kill(child, SIGKILL);
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }
}

}  // namespace redtune::tuner
