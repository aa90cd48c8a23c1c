#include "output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <system_error>

namespace tandem::cli {
namespace {

std::atomic<const char*> draft_to_remove{nullptr};

extern "C" void remove_draft_and_die(int signal) {
  if (const char* draft = draft_to_remove) unlink(draft);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

Output::Output(const std::string& path) : path_("standard output") {
  namespace fs = std::filesystem;
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  if (path.empty() || path == "-") {
#ifdef F_SETPIPE_SZ
    fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);  // fewer turns between writer and reader
#endif
    return;
  }
  path_ = path;
  if (fs::exists(path_) && !fs::is_regular_file(path_)) {
    descriptor_ = open(path_.c_str(), O_WRONLY);
  } else {
    path_ = fs::weakly_canonical(path_);
    if (fs::exists(path_) && access(path_.c_str(), W_OK) != 0) fail();
    draft_ = (path_.parent_path() / (".tandem-" + std::to_string(getpid()) + ".part")).string();
    descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (descriptor_ >= 0) draft_to_remove = draft_.c_str();
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      if (std::signal(signal, remove_draft_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
  }
  if (descriptor_ < 0) fail();
}

Output::~Output() {
  if (const char* draft = draft_to_remove.exchange(nullptr)) unlink(draft);
}

bool Output::is_terminal() const { return isatty(descriptor_) != 0; }

bool Output::is_file() const {
  struct stat status{};
  return fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
}

bool Output::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<size_t>(written));
    } else if (errno == EPIPE) {
      return false;
    } else if (errno != EINTR) {
      fail();
    }
  }
  return true;
}

void Output::finish() {
  if (close(descriptor_) != 0) fail();
  if (draft_.empty()) return;
  if (std::filesystem::exists(path_))
    std::filesystem::permissions(draft_, std::filesystem::status(path_).permissions());
  if (std::rename(draft_.c_str(), path_.c_str()) != 0) fail();
  draft_to_remove = nullptr;
}

void Output::fail() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "tandem: cannot write " + path_.string());
}

}  // namespace tandem::cli
