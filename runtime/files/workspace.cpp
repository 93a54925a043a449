#include "runtime/files/workspace.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <sstream>
#include <thread>

#include "runtime/errors.hpp"
#include "runtime/files/descriptor.hpp"
#include "runtime/heartbeat.hpp"

namespace redtune {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "redtune-compile-";

// A process that is killed, as a worker may be, leaves its folder behind. No compile lasts so long as this.
void remove_abandoned(const fs::path& parent) {
  const std::time_t oldest = std::time(nullptr) - 4 * compile_time_limit.count();
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
    const fs::path& path = entry.path();
    struct stat facts{};
    if (path.filename().string().starts_with(prefix) && lstat(path.c_str(), &facts) == 0 &&
        facts.st_uid == geteuid() && facts.st_mtime < oldest) {
      fs::remove_all(path, ignored);
    }
  }
}

// It leads a process group, so that one signal reaches the programs that it starts.
pid_t start(std::vector<std::string>& words, const std::string& log, const std::string& working_folder) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, working_folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments.front(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw CannotMeasure(fmt::format("cannot start {}: {}", words[0], std::generic_category().message(error)));
  return child;
}

}  // namespace

Workspace::Workspace() {
  const char* chosen = std::getenv("TMPDIR");
  const fs::path parent = fs::absolute(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp");
  remove_abandoned(parent);
  std::string name = parent / fmt::format("{}XXXXXX", prefix);
  if (mkdtemp(name.data()) == nullptr) {
    throw CannotMeasure(fmt::format("cannot make a folder in {}: {}; set TMPDIR to another", parent.string(),
                                    errno_message()));
  }
  folder_ = name;
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Workspace::read(const std::string& name) const {
  const std::ifstream file(path(name), std::ios::binary);
  if (!file) throw CannotMeasure(fmt::format("cannot read {}: {}", path(name), errno_message()));
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

std::string Workspace::write(const std::string& name, const std::string& text) const {
  std::error_code shows_below;
  fs::create_directories((folder_ / name).parent_path(), shows_below);
  if (!(std::ofstream(path(name), std::ios::binary) << text << std::flush))
    throw CannotMeasure(fmt::format("cannot write {}: {}", path(name), errno_message()));
  return path(name);
}

std::string Workspace::link(const std::string& name, const fs::path& target) const {
  if (symlink((fs::current_path() / target).c_str(), path(name).c_str()) != 0)
    throw CannotMeasure(fmt::format("cannot make the link {}: {}", path(name), errno_message()));
  return path(name);
}

Workspace::Run Workspace::run(std::vector<std::string> words, std::chrono::duration<double> limit,
                              const std::string& working_folder) const {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  const pid_t child = start(words, path("log"), working_folder);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      kill(-child, SIGKILL);
      TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
      return {false, fmt::format("{} was stopped after {:g} s", words[0], limit.count())};
    }
    ++heartbeat;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  Run run{status == 0, read("log")};
  if (!run.succeeded && run.output.empty()) run.output = words[0] + " failed without a message";
  return run;
}

}  // namespace redtune
