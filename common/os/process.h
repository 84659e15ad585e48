// This process: its environment, standard streams, signals and memory. subprocess.h starts other programs.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <filesystem>
#include <functional>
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

// The program called `name` in the folder of this process's executable, or else on `environment`'s PATH.
absl::StatusOr<std::filesystem::path> FindProgram(std::string_view name, const Environment& environment);

// A non-blocking connection to the Unix socket at `path`, if something listens there.
std::optional<File> ConnectSocket(const std::filesystem::path& path);

bool IsTerminal(const File& file);
File StandardInput();
File StandardOutput();

// Waits until `file` can be read, or has ended. Returns false if `deadline` comes first, or if
// `unless_readable` becomes readable while `file` is not.
bool WaitReadable(const File& file, absl::Time deadline, const File& unless_readable = File());

// Every main calls this first. Among other things, writing to a closed pipe becomes an error, not a signal.
void PrepareProcess();

// Sends this process SIGTERM.
void RaiseStopSignal();

// Daemonises: forks, exits in the parent, and continues in the child with "/" as its working folder. Call
// before starting threads.
absl::Status Detach();

// Points standard output at /dev/null, so that its reader sees the end of the stream.
void CloseStandardOutput();

// The rest differs between systems, and is defined in platform_linux.cc.

// Call before starting threads. From then on SIGTERM, SIGINT and SIGHUP do not end the process: they
// make the returned file readable.
File CatchStopSignals();

// A file that becomes readable when the parent process has exited; never, on a kernel without the means.
File WatchParent();

// Makes the allocator keep and share large buffers, which a search takes and frees many times a second. By
// default each would be mapped afresh, and then faulted in page by page. Call before starting threads.
void TuneAllocator();

// Returns the allocator's free memory to the system.
void ReleaseFreeMemory();
int64_t ResidentBytes();

// The program that opens a file in the desktop's default application. NotFound if there is no desktop.
absl::StatusOr<std::filesystem::path> FindDesktopOpener(const Environment& environment);

}  // namespace remora
