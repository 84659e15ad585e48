#include "common/os/shared_file.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>

#include <absl/time/clock.h>
#include "common/os/file.h"
#include "common/status.h"

namespace remora {
namespace {

namespace fs = std::filesystem;

bool Holds(const fs::path& path, std::string_view bytes) {
  const absl::StatusOr<std::string> found = ReadFile(path);
  return found.ok() && *found == bytes;
}

bool Rename(const fs::path& from, const fs::path& to, unsigned flags) {
  return renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags) == 0;
}

// Returns false, with EEXIST, rather than replace a file.
bool MoveToVacancy(const fs::path& from, const fs::path& to) {
  if (Rename(from, to, RENAME_NOREPLACE)) return true;
  if (errno != EINVAL) return false;
  // This file system takes no flags.
  if (!IdentifyFile(to)) return Rename(from, to, 0);
  errno = EEXIST;
  return false;
}

// Looking again at what was swapped out catches a save between the first look and the swap.
absl::StatusOr<bool> SwapIn(const fs::path& scratch, const fs::path& path, std::string_view expected) {
  if (IsBeingWritten(path) || !Holds(path, expected)) return false;
  if (!Rename(scratch, path, RENAME_EXCHANGE)) {
    if (errno == ENOENT) return false;
    if (errno == EINVAL && Rename(scratch, path, 0)) return true;
    return SystemError("replace", path);
  }
  if (!IsBeingWritten(scratch) && Holds(scratch, expected)) return true;
  if (!Rename(scratch, path, RENAME_EXCHANGE)) return SystemError("put back", path);
  return false;
}

}  // namespace

std::string FileVersion(const fs::path& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) return "";
  return fmt::format("{} {} {}.{}", facts.st_ino, facts.st_size, facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec);
}

bool AwaitLock(const File& file, absl::Duration patience) {
  for (const absl::Time deadline = absl::Now() + patience; !file.TryLock();
       absl::SleepFor(absl::Milliseconds(5))) {
    if (absl::Now() > deadline) return false;
  }
  return true;
}

absl::StatusOr<File> AwaitTurnToEdit(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(File lock, File::Open(path.string() + ".lock", File::Mode::kAppend));
  if (!AwaitLock(lock, absl::Seconds(10)))
    return Unavailable("another program keeps editing {}", path.string());
  return lock;
}

bool IsBeingWritten(const fs::path& path) {
  const absl::StatusOr<File> file = File::Open(path, File::Mode::kRead);
  // The kernel refuses a read lease while there is a writer. One that arrives before the file is closed again
  // raises a signal, so that must be one which is ignored.
  return file.ok() && fcntl(file->descriptor(), F_SETSIG, SIGURG) == 0 &&
         fcntl(file->descriptor(), F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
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
  } else if (!MoveToVacancy(scratch, path)) {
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
  if (!Rename(path, scratch, 0)) {
    if (errno == ENOENT) return false;
    return SystemError("remove", path);
  }
  const bool unchanged = !IsBeingWritten(scratch) && Holds(scratch, expected);
  if (!unchanged && !MoveToVacancy(scratch, path) && errno != EEXIST) return SystemError("put back", path);
  unlink(scratch.c_str());
  return unchanged;
}

}  // namespace remora
