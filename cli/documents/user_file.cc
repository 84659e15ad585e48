#include "cli/documents/user_file.h"

#include <absl/time/clock.h>

#include <chrono>
#include <fstream>

#include "common/os/file.h"
#include "common/status.h"

namespace remora::cli::setup {
namespace {

absl::Status Failure(std::string_view action, const fs::path& path, const std::error_code& error) {
  return error ? FailedPrecondition("cannot {} {}: {}", action, path.string(), error.message())
               : absl::OkStatus();
}

absl::Status CheckUnchanged(const fs::path& path, const Contents& expected) {
  ASSIGN_OR_RETURN(const Contents now, ReadContents(path));
  return now == expected ? absl::OkStatus() : absl::AbortedError("another program keeps changing it");
}

absl::Status Overwrite(const fs::path& path, const std::string& bytes) {
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  file << bytes;
  file.close();
  if (!file) return SystemError("write", path);
  std::error_code error;
  fs::resize_file(path, bytes.size(), error);
  return Failure("write", path, error);
}

}  // namespace

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

fs::path FinalTarget(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::weakly_canonical(path, error);
  if (error) return path;
  const fs::path target = fs::read_symlink(real, error);
  return error ? real : FinalTarget(real.parent_path() / target);
}

std::vector<fs::path> MissingFolders(fs::path folder) {
  std::vector<fs::path> missing;
  for (; folder.has_relative_path() && !Exists(folder); folder = folder.parent_path())
    missing.push_back(folder);
  return missing;
}

absl::StatusOr<Contents> ReadContents(const fs::path& path) {
  std::error_code error;
  const fs::file_type type = fs::status(path, error).type();
  if (type == fs::file_type::not_found) return std::nullopt;
  RETURN_IF_ERROR(Failure("read", path, error));
  if (type != fs::file_type::regular) return FailedPrecondition("it is not a regular file");
  ASSIGN_OR_RETURN(std::string bytes, ReadFile(path));
  return Contents(std::move(bytes));
}

absl::Status ReplaceContents(const fs::path& path, const Contents& before, const Contents& after,
                             bool program) {
  using enum fs::perms;
  const fs::path real = FinalTarget(path);
  std::error_code error;
  if (!after) {
    RETURN_IF_ERROR(CheckUnchanged(real, before));
    fs::remove(real, error);
    return Failure("remove", real, error);
  }
  RETURN_IF_ERROR(CreatePrivateFolders(real.parent_path()));
  ASSIGN_OR_RETURN(AtomicFile draft, AtomicFile::Create(real));
  RETURN_IF_ERROR(draft.Write(*after));
  fs::perms mode =
      program ? owner_all | group_read | group_exec | others_read | others_exec : owner_read | owner_write;
  if (before) mode = fs::status(real, error).permissions();
  if (!error) fs::permissions(draft.draft(), mode, error);
  RETURN_IF_ERROR(Failure("keep the mode of", real, error));

  RETURN_IF_ERROR(CheckUnchanged(real, before));
  if (!before || program) return draft.Commit();
  // Renaming would part a file from its other names, and fails on one that is mounted into a container.
  if (fs::hard_link_count(real, error) == 1 && draft.Commit().ok()) return absl::OkStatus();
  return Overwrite(real, *after);
}

FolderLock::FolderLock(const fs::path& file) {
  if (file.empty()) return;
  // Its holder renews the lock, so an older one has been abandoned. Without the lock, ReplaceContents still
  // checks.
  constexpr std::chrono::seconds kStale(10);
  const fs::path lock = file.string() + ".lock";
  const absl::Time deadline = absl::Now() + 2 * absl::FromChrono(kStale);
  for (std::error_code error; !error && absl::Now() < deadline; absl::SleepFor(absl::Milliseconds(20))) {
    if (fs::create_directory(lock, error)) {
      held_ = lock;
      return;
    }
    std::error_code released;
    const fs::file_time_type renewed = fs::last_write_time(lock, released);
    if (!released && renewed < fs::file_time_type::clock::now() - kStale) return;
  }
}

FolderLock::~FolderLock() {
  std::error_code ignored;
  if (!held_.empty()) fs::remove(held_, ignored);
}

}  // namespace remora::cli::setup
