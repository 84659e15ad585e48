// The user's own `claude` or `codex`, run headless with no tools, MCP servers, hooks or saved session.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/os/file.h"

namespace remora::cli::distill {

// The program called `name`; if that is empty, `claude` or else `codex`.
absl::StatusOr<std::filesystem::path> FindReader(const std::string& name);

// Works in a temporary folder, which goes with it.
class Reader {
 public:
  // `stop` must outlive this. Once it is readable, a call ends the program and is Cancelled.
  Reader(std::filesystem::path program, absl::Duration patience, const File& stop);
  ~Reader();
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  // Call once, first. It sends no text. An empty `model` is the program's own choice.
  absl::Status Prepare(const std::string& model);

  // The model's reply. Unavailable: the program failed. DeadlineExceeded or ResourceExhausted: it was ended.
  absl::StatusOr<std::string> Ask(std::string_view prompt) const { return Run(arguments_, prompt); }

 private:
  absl::Status PrepareCodex();
  absl::StatusOr<std::string> Run(std::vector<std::string> arguments, std::string_view input) const;

  const std::filesystem::path program_;
  const absl::Duration patience_;
  const File& stop_;
  std::filesystem::path folder_;
  std::vector<std::string> arguments_;
};

}  // namespace remora::cli::distill
