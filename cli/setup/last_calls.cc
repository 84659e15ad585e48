#include "cli/setup/last_calls.h"

#include <algorithm>
#include <chrono>

#include "cli/base/local_files.h"
#include "cli/editors/list.h"
#include "cli/setup/receipt.h"

namespace remora::cli::setup {
namespace {

fs::path StampOf(const fs::path& home, std::string_view editor) { return home / "last-call" / editor; }

}  // namespace

void NoteCall(const fs::path& home, std::string_view editor) {
  const fs::path stamp = StampOf(home, editor);
  std::error_code missing;
  fs::last_write_time(stamp, fs::file_time_type::clock::now(), missing);
  if (missing) WritePrivateFileUnsynced(stamp, "").IgnoreError();
}

std::optional<absl::Time> ModifiedAt(const fs::path& file) {
  std::error_code error;
  const fs::file_time_type time = fs::last_write_time(file, error);
  if (error) return std::nullopt;
  return absl::FromChrono(std::chrono::file_clock::to_sys(time));
}

std::optional<absl::Time> LastCallOf(const fs::path& home, std::string_view editor) {
  return ModifiedAt(StampOf(home, editor));
}

std::vector<LastCall> LastCalls(const fs::path& home) {
  const Receipt receipt = ReadReceipt(home).value_or(Receipt());
  std::vector<LastCall> calls;
  for (const Editor* editor : Editors()) {
    const std::optional<absl::Time> time = LastCallOf(home, editor->name);
    const auto is_its_hooks = [&](const Entry& entry) {
      return entry.editor == editor->name && entry.RunsHooks();
    };
    if (time || std::ranges::any_of(receipt.entries, is_its_hooks)) calls.push_back({editor, time});
  }
  return calls;
}

}  // namespace remora::cli::setup
