// When each editor last ran a hook. That is the time of an empty file, last-call/EDITOR in the home, so it is
// known without a service.
#pragma once

#include <absl/time/time.h>

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "cli/editors/editor.h"

namespace remora::cli::setup {

// A failure is not worth a hook's fault.
void NoteCall(const std::filesystem::path& home, std::string_view editor);

// Nullopt if there is no such file.
std::optional<absl::Time> ModifiedAt(const std::filesystem::path& file);

std::optional<absl::Time> LastCallOf(const std::filesystem::path& home, std::string_view editor);

struct LastCall {
  const Editor* editor = nullptr;
  std::optional<absl::Time> time;
};

// Of the editors that have called, or whose hooks are set up.
std::vector<LastCall> LastCalls(const std::filesystem::path& home);

}  // namespace remora::cli::setup
