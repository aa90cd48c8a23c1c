#include "runtime/cuda/disk_cache.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "runtime/fnv1a.hpp"

namespace tandem::runtime::cuda {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t LARGEST_FILE = 64 << 20;

std::string hash_of(std::string_view text) { return std::to_string(fnv1a(text.data(), text.size())); }

// A file has the key, the value's hash and the value.
std::string contents_of(const std::string& key, std::string_view value) {
  return (key + '\0' + hash_of(value) + '\0').append(value);
}

}  // namespace

fs::path DiskCache::usual_directory() {
  if (const char* cache = secure_getenv("XDG_CACHE_HOME"); cache != nullptr && cache[0] == '/')
    return fs::path(cache) / "tandem";
  const char* home = secure_getenv("HOME");
  return home != nullptr && home[0] == '/' ? fs::path(home) / ".cache/tandem" : fs::path();
}

DiskCache::DiskCache(const fs::path& directory) {
  std::error_code ignored;
  fs::create_directories(directory.parent_path(), ignored);
  mkdir(directory.c_str(), S_IRWXU);
  descriptor_ = open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  struct stat status{};
  if (fstat(descriptor_, &status) == 0 && status.st_uid == geteuid() &&
      (status.st_mode & (S_IWGRP | S_IWOTH)) == 0)
    directory_ = "/proc/self/fd/" + std::to_string(descriptor_);
}

DiskCache::~DiskCache() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::optional<std::string> DiskCache::load(const std::string& key) const {
  if (directory_.empty()) return std::nullopt;
  const fs::path path = directory_ / hash_of(key);
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error || size > LARGEST_FILE) return std::nullopt;
  std::string contents(size, '\0');
  std::ifstream(path, std::ios::binary).read(contents.data(), std::ssize(contents));
  std::string value = contents.substr(contents.find('\0', key.size() + 1) + 1);
  if (contents != contents_of(key, value)) return std::nullopt;
  return value;
}

void DiskCache::save(const std::string& key, const std::string& value) const {
  const std::string contents = contents_of(key, value);
  // Writing past this limit would end the process with a signal.
  rlimit limit{};
  if (directory_.empty() || getrlimit(RLIMIT_FSIZE, &limit) != 0 || contents.size() > limit.rlim_cur) return;
  std::string draft = directory_ / "draft-XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return;
  const bool written = write(file, contents.data(), contents.size()) == std::ssize(contents);
  if (close(file) != 0 || !written || rename(draft.c_str(), (directory_ / hash_of(key)).c_str()) != 0)
    unlink(draft.c_str());
}

}  // namespace tandem::runtime::cuda
