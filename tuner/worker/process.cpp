#include "tuner/worker/process.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <mutex>

#include "harness/measurer.hpp"
#include "runtime/errors.hpp"
#include "tuner/worker/codec.hpp"

namespace redtune::tuner::worker {
namespace {

using harness::DeviceLost;
using harness::Status;

int wait_for(pid_t pid) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  return status;
}

// Workers that have been killed. The driver takes a while to tear a context down, and only two things need
// to wait for that: the next worker, which wants the GPU's memory, and the end of the program.
class Dying {
 public:
  ~Dying() { wait(); }

  void add(pid_t pid) {
    const std::scoped_lock lock(mutex_);
    pids_.push_back(pid);
  }

  void wait() {
    const std::scoped_lock lock(mutex_);
    for (const pid_t pid : std::exchange(pids_, {})) wait_for(pid);
  }

 private:
  std::mutex mutex_;
  std::vector<pid_t> pids_;
};

Dying& dying() {
  static Dying workers;
  return workers;
}

// A fresh program, not a fork: a CUDA context does not survive fork.
pid_t spawn(std::vector<std::string>& command, int socket) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, worker_descriptor);
  // What kernels print must stay out of the results.
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t pid = 0;
  errno = posix_spawn(&pid, arguments.front(), &actions, nullptr, arguments.data(), environ);
  const std::string failure = errno != 0 ? errno_message() : "";
  posix_spawn_file_actions_destroy(&actions);
  if (!failure.empty())
    throw CannotMeasure(fmt::format("cannot start the worker {}: {}", command.front(), failure));
  return pid;
}

DeviceLost device_lost(std::string_view body) {
  Status status{};
  std::optional<size_t> suspect;
  std::string reason;
  decode(body, status, suspect, reason);
  return {status == Status::hung ? Status::hung : Status::faulted, suspect, reason};
}

}  // namespace

Process::Process(std::vector<std::string> command, std::chrono::milliseconds silence_limit)
    : silence_limit_(silence_limit) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw CannotMeasure("cannot connect to a worker: " + errno_message());
  }
  channel_ = std::make_unique<Channel>(Descriptor(ends[0]));
  const Descriptor theirs(ends[1]);
  const timeval timeout = {.tv_sec = silence_limit.count() / 1000,
                           .tv_usec = silence_limit.count() % 1000 * 1000};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(ends[0], SOL_SOCKET, option, &timeout, sizeof timeout);
  }
  dying().wait();
  pid_ = spawn(command, theirs.get());
}

// Killing skips the CUDA runtime's own teardown, which would wait for a hung kernel.
Process::~Process() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  dying().add(pid_);
}

void Process::fail(const std::system_error& error) {
  kill(pid_, SIGKILL);
  const int status = wait_for(std::exchange(pid_, 0));
  if (error.code().value() == EAGAIN) {
    const double seconds = std::chrono::duration<double>(silence_limit_).count();
    throw DeviceLost(Status::hung, {}, fmt::format("the worker made no progress for {:g} s", seconds));
  }
  throw DeviceLost(Status::faulted, {},
                   WIFSIGNALED(status)
                       ? fmt::format("the worker died: {}", strsignal(WTERMSIG(status)))
                       : fmt::format("the worker exited with status {}", WEXITSTATUS(status)));
}

void Process::send(const Message& request) {
  try {
    channel_->send(request);
  } catch (const std::system_error& error) {
    fail(error);
  }
}

std::string Process::await_reply() {
  try {
    for (;;) {
      Message reply = channel_->receive();
      switch (reply.topic) {
        case Topic::done: return std::move(reply.body);
        case Topic::heartbeat: break;
        case Topic::input_error: throw InputError(reply.body);
        case Topic::cannot_measure: throw CannotMeasure(reply.body);
        case Topic::device_lost: throw device_lost(reply.body);
        default: throw DamagedBytes("it is no reply");
      }
    }
  } catch (const std::system_error& error) {
    fail(error);
  } catch (const DamagedBytes& damage) {
    throw DeviceLost(Status::faulted, {}, fmt::format("the worker's reply is damaged: {}", damage.what()));
  }
}

}  // namespace redtune::tuner::worker
