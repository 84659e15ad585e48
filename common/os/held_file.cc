#include "common/os/held_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "common/os/platform.h"
#include "common/os/retry.h"

namespace remora {

absl::StatusOr<HeldFile> HeldFile::Open(const std::filesystem::path& path) {
  File file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), path);
  struct stat facts{};
  if (file.descriptor() < 0 || fstat(file.descriptor(), &facts) != 0) return SystemError("open", path);
  return HeldFile(std::move(file), path, {.device = facts.st_dev, .inode = facts.st_ino});
}

bool HeldFile::TryClaim() const {
  constexpr int64_t kBeyondAnyContent = int64_t{1} << 60U;
  // A file system without such locks must not keep the file from being used.
  return platform::LockByte(file_.descriptor(), kBeyondAnyContent) || (errno != EAGAIN && errno != EACCES);
}

bool HeldFile::IsAt(const std::filesystem::path& path) const {
  struct stat facts{};
  return lstat(path.c_str(), &facts) == 0 &&
         identity_ == FileIdentity{.device = facts.st_dev, .inode = facts.st_ino};
}

absl::StatusOr<HeldFile::Facts> HeldFile::Inspect() const {
  struct stat facts{};
  if (fstat(file_.descriptor(), &facts) != 0) return SystemError("inspect", path_);
  const timespec written = platform::WriteTime(facts);
  return Facts{.size = facts.st_size,
               .written_ns = written.tv_sec * 1'000'000'000 + written.tv_nsec,
               .deleted = facts.st_nlink == 0};
}

absl::StatusOr<std::string> HeldFile::ReadAt(int64_t offset, size_t size) const {
  std::string bytes(size, '\0');
  size_t done = 0;
  while (done < size) {
    const ssize_t count = RetryIfInterrupted([&] {
      return pread(file_.descriptor(), &bytes[done], size - done, offset + static_cast<int64_t>(done));
    });
    if (count < 0) return SystemError("read", path_);
    if (count == 0) break;
    done += static_cast<size_t>(count);
  }
  bytes.resize(done);
  return bytes;
}

}  // namespace remora
