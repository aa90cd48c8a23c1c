#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace tandem::cli {

// Standard output, or a file that takes its name only when it is complete.
class Output {
 public:
  // An empty path, or "-", is standard output.
  explicit Output(const std::string& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  bool is_terminal() const;
  bool is_file() const;

  // Returns false if the reader has closed the pipe.
  bool write(std::string_view bytes);

  void finish();

 private:
  void open_draft();
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::string draft_;  // empty unless a file is being made
  int descriptor_ = 1;
};

}  // namespace tandem::cli
