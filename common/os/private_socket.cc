#include "common/os/private_socket.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/os/platform.h"
#include "common/os/process.h"
#include "common/status.h"

namespace remora {

namespace fs = std::filesystem;

std::optional<File> ConnectPrivateSocket(const fs::path& path) {
  struct stat facts{};
  if (lstat(path.parent_path().c_str(), &facts) != 0 || !S_ISDIR(facts.st_mode) ||
      facts.st_uid != geteuid() || (facts.st_mode & 0077U) != 0)
    return std::nullopt;
  if (path.native().size() < sizeof(sockaddr_un::sun_path)) return ConnectSocket(path);
  const absl::StatusOr<File> folder = File::Open(path.parent_path(), File::Mode::kRead);
  if (!folder.ok()) return std::nullopt;
  return ConnectSocket(platform::ShortPathOf(folder->descriptor()) / path.filename());
}

absl::StatusOr<SocketPlace> SocketPlace::Prepare(const fs::path& path) {
  RETURN_IF_ERROR(ClaimPrivateFolder(path.parent_path()));
  ASSIGN_OR_RETURN(File folder, File::Open(path.parent_path(), File::Mode::kRead));
  SocketPlace place(std::move(folder), path);
  sockaddr_un address{.sun_family = AF_UNIX};
  place.address().native().copy(address.sun_path, sizeof address.sun_path - 1);
  unlink(address.sun_path);
  const File trial(platform::OpenStreamSocket(AF_UNIX), path);
  if (bind(trial.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return SystemError("create the socket", path);
  unlink(address.sun_path);
  return place;
}

fs::path SocketPlace::address() const {
  return platform::ShortPathOf(folder_.descriptor()) / path_.filename();
}

}  // namespace remora
