#include "output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <system_error>

namespace tandem::cli {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> draft_to_remove{nullptr};

extern "C" void remove_draft_and_die(int signal) {
  if (const char* draft = draft_to_remove) unlink(draft);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// Every signal that would end the process, and that its parent has not told it to ignore.
void catch_fatal_signals() {
  for (int signal = 1; signal <= SIGRTMAX; ++signal) {
    const bool is_harmless = std::ranges::contains(
        std::array{SIGCHLD, SIGCONT, SIGURG, SIGWINCH, SIGTSTP, SIGTTIN, SIGTTOU}, signal);
    if (!is_harmless && std::signal(signal, remove_draft_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

// Whether a link is one of those under /proc that stand for an open file, as /dev/stdout leads to.
bool names_descriptor(const fs::path& link) {
  const fs::path directory = fs::canonical(link.parent_path());
  return directory.filename() == "fd" && directory.string().starts_with("/proc/");
}

// The file that a path leads to, even if that does not exist yet. It stops at a link that stands for an open
// file.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;  // as for the kernel, which then reports the loop
  path = fs::absolute(path);
  for (int i = 0; i < most_links && fs::is_symlink(path) && !names_descriptor(path); ++i)
    path = path.parent_path() / fs::read_symlink(path);
  return path;
}

// One of our own descriptors is shared, so that its place in the file and its appending hold.
int open_descriptor(const fs::path& link) {
  if (fs::canonical(link.parent_path()) == fs::canonical("/proc/self/fd"))
    return dup(std::stoi(link.filename()));
  return open(link.c_str(), O_WRONLY | O_APPEND);
}

}  // namespace

Output::Output(const std::string& path) : path_("standard output") {
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  if (path.empty() || path == "-") {
    fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);  // fewer turns between writer and reader
    return;
  }
  path_ = follow_links(path);
  if (fs::is_symlink(path_) && names_descriptor(path_)) {
    descriptor_ = open_descriptor(path_);
  } else if (fs::exists(path_) && !fs::is_regular_file(path_)) {
    descriptor_ = open(path_.c_str(), O_WRONLY);
  } else {
    if (fs::exists(path_) && access(path_.c_str(), W_OK) != 0) fail();
    open_draft();
  }
  if (descriptor_ < 0) fail();
}

// Signals wait until the handlers know the draft's name.
void Output::open_draft() {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  catch_fatal_signals();
  draft_ = path_.parent_path() / ".tandem-XXXXXX";
  descriptor_ = mkstemp(draft_.data());
  if (descriptor_ >= 0) draft_to_remove = draft_.c_str();
  sigprocmask(SIG_SETMASK, &before, nullptr);
}

Output::~Output() {
  if (const char* draft = draft_to_remove) unlink(draft);
  draft_to_remove = nullptr;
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
  // The draft was private while it was written. It now gets the old file's permissions, or those of a new
  // one.
  const mode_t mask = umask(0);
  umask(mask);
  fs::permissions(draft_, fs::exists(path_) ? fs::status(path_).permissions() : fs::perms(0666 & ~mask));
  if (std::rename(draft_.c_str(), path_.c_str()) != 0) fail();
  draft_to_remove = nullptr;
}

void Output::fail() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "tandem: cannot write " + path_.string());
}

}  // namespace tandem::cli
