// Processes, signals and sockets.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/os/file.h"

namespace remora {

using Environment = std::map<std::string, std::string, std::less<>>;

Environment CurrentEnvironment();

uint32_t UserId();
int64_t ProcessId();

// `path` with a leading "~" replaced by the user's home. Editors and models pass paths without a shell.
std::filesystem::path ExpandHome(const std::string& path, const Environment& environment);

// 64 bits from the kernel's random source.
uint64_t RandomBits();

// The program called `name` beside this process's own, else on `environment`'s PATH.
absl::StatusOr<std::filesystem::path> FindProgram(std::string_view name, const Environment& environment);

// A non-blocking connection to the Unix socket at `path`, if something listens there.
std::optional<File> ConnectSocket(const std::filesystem::path& path);

bool IsTerminal(const File& file);
File StandardInput();
File StandardOutput();

// Waits until `file` can be read, or has ended. Returns false if `deadline` comes first, or if
// `unless_readable` becomes readable while `file` is not.
bool WaitReadable(const File& file, absl::Time deadline, const File& unless_readable = File());

// A file that becomes readable when the parent process has gone. It never does where the kernel cannot tell.
File WatchParent();

// What every main does first. Among other things, writing to a closed pipe becomes an error, not a signal.
void PrepareProcess();

// Makes the allocator keep and share large buffers, which a search takes and frees many times a second. By
// default each would be mapped afresh, and then faulted in page by page. Call before starting threads.
void TuneAllocator();

// Gives the memory that is free back to the system.
void ReleaseFreeMemory();
int64_t ResidentBytes();

// Call before starting threads. From then on SIGTERM, SIGINT and SIGHUP do not end the process: they
// make the returned file readable.
File CatchStopSignals();
void RaiseStopSignal();

// Continues in a child that has no parent to answer to and keeps no folder busy, and ends this process.
// Call before starting threads.
absl::Status Detach();

// Points standard output at /dev/null, which ends the stream for whoever reads it.
void CloseStandardOutput();

}  // namespace remora
