#include "common/os/shared_file.h"

#include <absl/cleanup/cleanup.h>
#include <absl/time/clock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "common/os/file.h"
#include "common/os/platform.h"
#include "common/status.h"

namespace remora {
namespace {

namespace fs = std::filesystem;

bool Holds(const fs::path& path, std::string_view bytes) {
  const absl::StatusOr<std::string> found = ReadFile(path);
  return found.ok() && *found == bytes;
}

bool Rename(const fs::path& from, const fs::path& to) { return rename(from.c_str(), to.c_str()) == 0; }

// Returns false, with EEXIST, rather than replace a file.
bool RenameIfAbsent(const fs::path& from, const fs::path& to) {
  if (platform::RenameWithoutReplacing(from, to)) return true;
  if (errno != EINVAL) return false;
  // This file system cannot check and rename atomically.
  if (!IdentifyFile(to)) return Rename(from, to);
  errno = EEXIST;
  return false;
}

// Checks the old file again after the swap, to catch a save between the first check and the swap.
absl::StatusOr<bool> SwapIn(const fs::path& scratch, const fs::path& path, std::string_view expected) {
  if (IsBeingWritten(path) || !Holds(path, expected)) return false;
  if (!platform::ExchangeFiles(scratch, path)) {
    if (errno == ENOENT) return false;
    if (errno == EINVAL && Rename(scratch, path)) return true;
    return SystemError("replace", path);
  }
  if (!IsBeingWritten(scratch) && Holds(scratch, expected)) return true;
  if (!platform::ExchangeFiles(scratch, path)) return SystemError("put back", path);
  return false;
}

}  // namespace

std::string FileVersion(const fs::path& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) return "";
  const timespec changed = platform::ChangeTime(facts);
  return fmt::format("{} {} {}.{}", facts.st_ino, facts.st_size, changed.tv_sec, changed.tv_nsec);
}

bool AwaitLock(const File& file, absl::Duration patience) {
  for (const absl::Time deadline = absl::Now() + patience; !file.TryLock();
       absl::SleepFor(absl::Milliseconds(5))) {
    if (absl::Now() > deadline) return false;
  }
  return true;
}

absl::StatusOr<File> AwaitTurnToEdit(const fs::path& path) {
  ASSIGN_OR_RETURN(File lock, File::Open(path.string() + ".lock", File::Mode::kAppend));
  if (!AwaitLock(lock, absl::Seconds(10)))
    return Unavailable("another program keeps editing {}", path.string());
  return lock;
}

bool IsBeingWritten(const fs::path& path) {
  const absl::StatusOr<File> file = File::Open(path, File::Mode::kRead);
  return file.ok() && platform::HasWriter(file->descriptor());
}

absl::StatusOr<bool> ReplaceIfUnchanged(const fs::path& path, const std::optional<std::string>& expected,
                                        std::string_view bytes, const fs::path& scratch) {
  unlink(scratch.c_str());
  const absl::Cleanup tidy = [&] { unlink(scratch.c_str()); };
  {
    ASSIGN_OR_RETURN(const File draft, File::Open(scratch, File::Mode::kAppend));
    if (struct stat facts{}; stat(path.c_str(), &facts) == 0)
      fchmod(draft.descriptor(), facts.st_mode & 0777U);
    RETURN_IF_ERROR(draft.Write(bytes));
    RETURN_IF_ERROR(draft.Sync());
  }
  if (expected) {
    ASSIGN_OR_RETURN(const bool swapped, SwapIn(scratch, path, *expected));
    if (!swapped) return false;
  } else if (!RenameIfAbsent(scratch, path)) {
    if (errno == EEXIST) return false;
    return SystemError("create", path);
  }
  ASSIGN_OR_RETURN(const File folder, File::Open(path.parent_path(), File::Mode::kRead));
  RETURN_IF_ERROR(folder.Sync());
  return true;
}

absl::StatusOr<bool> RemoveIfUnchanged(const fs::path& path, std::string_view expected,
                                       const fs::path& scratch) {
  if (!Holds(path, expected)) return false;
  if (!Rename(path, scratch)) {
    if (errno == ENOENT) return false;
    return SystemError("remove", path);
  }
  const bool unchanged = !IsBeingWritten(scratch) && Holds(scratch, expected);
  if (!unchanged && !RenameIfAbsent(scratch, path) && errno != EEXIST) return SystemError("put back", path);
  unlink(scratch.c_str());
  return unchanged;
}

}  // namespace remora
