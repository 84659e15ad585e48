// What the ways of starting a program share. Callers use ChildProcess, background.h, foreground.h or exec.h.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <spawn.h>
#include <sys/types.h>

#include <string>
#include <vector>

#include "common/os/process.h"

namespace remora {

// Pointers into `strings`, and then a null, as exec takes them.
std::vector<char*> NullTerminated(std::vector<std::string>& strings);

// Each as NAME=value.
std::vector<std::string> Assignments(const Environment& environment);

// Starts the program at the path `command[0]`, with no signal blocked and SIGPIPE not ignored. `arrange`
// gives it its standard input and output.
absl::StatusOr<pid_t> Spawn(std::vector<std::string> command, const Environment& environment,
                            ChildProcess::Kind kind,
                            absl::FunctionRef<void(posix_spawn_file_actions_t&)> arrange);

}  // namespace remora
