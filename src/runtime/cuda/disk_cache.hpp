// Compiled kernels on disk, for later processes. Whatever goes wrong with it costs a compilation, and nothing
// else.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace tandem::runtime::cuda {

class DiskCache {
 public:
  // `tandem` in XDG_CACHE_HOME, or else in ~/.cache. It is empty if there is neither.
  static std::filesystem::path usual_directory();

  // It makes the directory, for this user alone. One that anybody else could have written to is not used,
  // since its files are code that we would run.
  explicit DiskCache(const std::filesystem::path& directory);
  DiskCache(const DiskCache&) = delete;
  DiskCache& operator=(const DiskCache&) = delete;
  ~DiskCache();

  // Empty unless a file holds this very key, undamaged.
  std::optional<std::string> load(const std::string& key) const;

  // A file takes its name only when it is complete, so processes need no lock.
  void save(const std::string& key, const std::string& value) const;

 private:
  int descriptor_ = -1;
  // The directory by way of its descriptor, so that nobody can swap it after it was checked. Empty if it is
  // not used.
  std::filesystem::path directory_;
};

}  // namespace tandem::runtime::cuda
