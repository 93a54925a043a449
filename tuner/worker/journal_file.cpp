#include "tuner/worker/journal_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "runtime/errors.hpp"
#include "runtime/files/npy.hpp"
#include "tuner/worker/codec.hpp"
#include "tuner/worker/frame.hpp"

namespace redtune::tuner::worker {

JournalFile::JournalFile(std::filesystem::path path, bool resume) : path_(std::move(path)) {
  open_and_lock();
  const FileArray contents = map_file(path_);
  try {
    std::string_view bytes = contents.bytes;
    take_frame(bytes);
  } catch (const DamagedBytes&) {
    throw InputError(fmt::format("{} is not a redtune journal; move it away", path_.string()));
  }
  if (resume || contents.bytes.empty()) return;
  const std::string old = path_.string() + ".old";
  if (std::rename(path_.c_str(), old.c_str()) != 0) fail();
  fmt::print(stderr, "redtune: an unfinished run's journal is now {}; --resume would have continued it\n",
             old);
  open_and_lock();
}

void JournalFile::open_and_lock() {
  file_ = Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (file_.get() < 0) fail();
  // Some cluster file systems have no locks; that is no reason to stop.
  if (flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(fmt::format("another run is using {}; give this one its own output", path_.string()));
  }
}

void JournalFile::read(const std::function<void(std::string_view)>& visit) {
  const FileArray contents = map_file(path_);
  std::string_view rest = contents.bytes;
  const auto next = [&]() -> std::optional<std::string_view> {
    try {
      return take_frame(rest);
    } catch (const DamagedBytes&) {
      fmt::print(stderr, "redtune: the last {} bytes of {} are damaged, and will be measured again\n",
                 rest.size(), path_.string());
      return std::nullopt;
    }
  };
  while (const auto record = next()) visit(*record);
  end_ = static_cast<off_t>(contents.bytes.size() - rest.size());
  if (ftruncate(file_.get(), end_) != 0) fail();
}

// No fsync: the page cache outlives the process, and a power cut only makes the journal shorter.
void JournalFile::append(std::string_view record) {
  const std::string frame = make_frame(record);
  off_t position = end_;
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t written = pwrite(file_.get(), rest.data(), rest.size(), position);
    if (written < 0) fail();
    rest.remove_prefix(written);
    position += written;
  }
  end_ = position;
}

void JournalFile::remove() noexcept {
  if (file_.get() >= 0) unlink(path_.c_str());
  file_ = Descriptor();
}

void JournalFile::fail() const {
  const std::string reason = errno_message();
  throw CannotMeasure(fmt::format("cannot write {}: {}{}", path_.string(), reason,
                                  end_ > 0 ? "; --resume will continue from what it holds" : ""));
}

}  // namespace redtune::tuner::worker
