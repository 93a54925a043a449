// A temporary folder, and the running of a compiler on the files in it.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

namespace redtune {

inline constexpr std::chrono::seconds compile_time_limit{300};

// Every member throws CannotMeasure if the system refuses.
class Workspace {
 public:
  struct Run {
    bool succeeded = false;
    std::string output;  // Both of its streams; never empty after a failure.
  };

  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  [[nodiscard]] std::string path(const std::string& name = {}) const { return folder_ / name; }
  [[nodiscard]] std::string read(const std::string& name) const;

  // These return the new file's path.
  std::string write(const std::string& name, const std::string& text) const;
  std::string link(const std::string& name, const std::filesystem::path& target) const;

  // No shell reads the words. The heartbeat goes on meanwhile. At `limit` the program and its children are
  // killed, which is a failure like any other.
  [[nodiscard]] Run run(std::vector<std::string> words,
                        std::chrono::duration<double> limit = compile_time_limit,
                        const std::string& working_folder = ".") const;

 private:
  std::filesystem::path folder_;
};

}  // namespace redtune
