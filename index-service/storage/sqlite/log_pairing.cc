#include "index-service/storage/sqlite/log_pairing.h"

#include <spdlog/spdlog.h>

#include "common/os/process.h"
#include "index-service/storage/sqlite/file_state.h"

namespace remora::storage {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kAside = ".aside";

absl::Status MoveLog(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  return error ? FailedPrecondition("cannot move {}: {}", from.string(), error.message()) : absl::OkStatus();
}

absl::Status SetAside(const fs::path& log, const LogContents& contents) {
  std::error_code error;
  // An idle store's log has one page, which only names its state.
  if (contents.pages == 1 && !contents.states.empty() && fs::remove(log, error)) return absl::OkStatus();
  const fs::path aside = fmt::format("{}.{:016x}{}", log.native(), RandomBits(), kAside);
  RETURN_IF_ERROR(MoveLog(log, aside));
  fs::resize_file(aside, static_cast<uintmax_t>(contents.bytes), error);
  spdlog::warn("{} has the last writes of a store that is no longer there; it is kept as {}", log.string(),
               aside.string());
  return absl::OkStatus();
}

std::optional<fs::path> FindAside(const fs::path& log, const std::string& state) {
  if (state == kUnnamedState || state == kLoglessState) return std::nullopt;
  std::error_code error;
  for (fs::directory_iterator entry(log.parent_path(), error), end; !error && entry != end;
       entry.increment(error)) {
    const fs::path& path = entry->path();
    if (path.extension() == kAside && path.stem().stem().native().ends_with("-wal") &&
        ReadLog(path).value_or(LogContents()).states.contains(state))
      return path;
  }
  return std::nullopt;
}

}  // namespace

absl::Status PairWithLog(const fs::path& store, const std::string& state) {
  const fs::path log = store.native() + "-wal";
  ASSIGN_OR_RETURN(const LogContents contents, ReadLog(log));
  if (contents.pages > 0) {
    // A log that names no state is that of a tool such as the sqlite3 shell, and is taken on trust.
    if (contents.states.empty() ? state != kLoglessState : contents.states.contains(state))
      return absl::OkStatus();
    RETURN_IF_ERROR(SetAside(log, contents));
  }
  const std::optional<fs::path> own = FindAside(log, state);
  if (own) {
    RETURN_IF_ERROR(MoveLog(*own, log));
    spdlog::info("{} has the last writes of this store, and is applied", own->string());
  }
  // The index of the former log, which a tool that still has it open would keep in force.
  if (std::error_code ignored; own || contents.pages > 0) fs::remove(store.native() + "-shm", ignored);
  return absl::OkStatus();
}

}  // namespace remora::storage
