// Starting other programs.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <vector>

#include "common/os/file.h"
#include "common/os/process.h"

namespace remora {

// A child process whose standard input and output are pipes to this one.
class ChildProcess {
 public:
  enum class Kind : uint8_t {
    kAttached,  // Shares our standard error.
    kDaemon,    // Runs in a new session, with its standard error discarded.
  };

  static absl::StatusOr<ChildProcess> Start(const std::vector<std::string>& command,
                                            const Environment& environment, Kind kind);
  ChildProcess(ChildProcess&& other) noexcept;
  // Closes the child's input, and waits for it to exit.
  ~ChildProcess();

  void Kill() const;

  const File& input() const { return input_; }
  const File& output() const { return output_; }

 private:
  ChildProcess() = default;

  int id_ = 0;
  File input_;
  File output_;
};

// Starts a program in a new session, in "/", sharing no descriptor with us. The child is never reaped, so
// only a process that is about to exit should call this.
absl::Status StartInBackground(const std::vector<std::string>& command, const Environment& environment);

// Runs the program at the path `command[0]` on our terminal, and returns its exit status, as a shell gives
// it. Meanwhile this process ignores Ctrl-C.
absl::StatusOr<int> RunInForeground(const std::vector<std::string>& command);

// Keeps `file` open until this process ends, also through ReplaceProcess. Returns a path by which only the
// user's own programs can open it meanwhile, even if it has no name.
absl::StatusOr<std::filesystem::path> KeepForSuccessor(File file);

// Runs `command` in place of this process, as a shell's `exec` would: a bare name is looked for on PATH.
// Returns only if that fails.
absl::Status ReplaceProcess(std::vector<std::string> command, const Environment& environment);

}  // namespace remora
