#include "tuner/worker/serve.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include "runtime/errors.hpp"
#include "runtime/heartbeat.hpp"
#include "tuner/worker/channel.hpp"
#include "tuner/worker/wire.hpp"

namespace redtune::tuner {
namespace {

using namespace worker;

constexpr int heartbeat_period_ms = 100;

// Runs `converse`, and exits at once when it ends: destructors would call into a GPU that may be hung.
template <class Converse>
[[noreturn]] void exit_after(Converse converse) {
  try {
    converse();
  } catch (const std::system_error&) {
    _exit(1);  // The supervisor has gone.
  }
  _exit(0);
}

// The kernel closes the supervisor's socket however it dies, so this also notices SIGKILL.
void beat_until_hangup(Channel& channel) {
  u64 reported = 0;
  pollfd socket = {.fd = worker_descriptor, .events = POLLRDHUP};
  while (poll(&socket, 1, heartbeat_period_ms) <= 0) {
    const u64 now = heartbeat.load();
    if (std::exchange(reported, now) != now) channel.send({.topic = Topic::heartbeat});
  }
}

std::string perform(const Message& request, const OpenMeasurer& open,
                    std::unique_ptr<harness::Measurer>& measurer) {
  if (request.topic == Topic::open) {
    measurer = open(decoded<harness::Settings>(request.body));
    return encode(measurer->machine());
  }
  if (request.topic == Topic::measure)
    return encode(measurer->measure(decoded<harness::Batch>(request.body)));
  if (request.topic == Topic::probe)
    return encode(harness::prober_of(*measurer).probe(decoded<harness::Probe>(request.body)));
  const auto [workload, variants] = decoded<Preparation>(request.body);
  if (request.topic == Topic::prepare) return encode(measurer->prepare(workload, variants));
  measurer->expect(workload, variants);
  return {};
}

void answer_until_lost(Channel& channel, const OpenMeasurer& open,
                       std::unique_ptr<harness::Measurer>& measurer) {
  for (;;) {
    const Message request = channel.receive();
    Message reply{};
    try {
      reply = {Topic::done, perform(request, open, measurer)};
    } catch (const harness::DeviceLost& lost) {
      reply = {Topic::device_lost, encode(lost.status, lost.suspect, std::string(lost.what()))};
    } catch (const InputError& error) {
      reply = {Topic::input_error, error.what()};
    } catch (const std::exception& error) {
      reply = {Topic::cannot_measure, error.what()};
    }
    std::fflush(stdout);  // What kernels printed; the supervisor may kill us next.
    channel.send(reply);
    if (reply.topic == Topic::device_lost) return;
  }
}

}  // namespace

void serve(const OpenMeasurer& open) {
  struct stat status = {};
  if (fstat(worker_descriptor, &status) != 0 || !S_ISSOCK(status.st_mode)) {
    throw InputError("the worker command is internal: redtune starts it when it measures");
  }
  fcntl(worker_descriptor, F_SETFD,
        FD_CLOEXEC);  // If a child kept it open, the supervisor would not see us exit.
  pthread_setname_np(pthread_self(), "redtune-worker");
  std::signal(SIGINT, SIG_IGN);  // Ctrl-C reaches the whole process group, and must not look like a crash.

  Channel channel{Descriptor(worker_descriptor)};
  std::unique_ptr<harness::Measurer> measurer;  // Out here, so that nothing ever destroys it.
  std::thread([&] { exit_after([&] { beat_until_hangup(channel); }); }).detach();
  exit_after([&] { answer_until_lost(channel, open, measurer); });
}

}  // namespace redtune::tuner
