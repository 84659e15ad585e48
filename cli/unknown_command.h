#pragma once

#include <absl/status/status.h>

#include <string>

#include "cli/base/command.h"

namespace remora::cli {

// For an `app` that has refused its command line, of which `first` is the first argument. InvalidArgument if
// a word stands in the command's place and is none; the message names the command that may have been meant.
absl::Status CheckCommandIsKnown(const CLI::App& app, const std::string& first);

}  // namespace remora::cli
