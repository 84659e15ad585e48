// Unix sockets in a folder that only the user can enter, however long its path is.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <optional>

#include "common/os/file.h"

namespace remora {

// As ConnectSocket, but not if the socket's folder is open to others, who might have put it there.
std::optional<File> ConnectPrivateSocket(const std::filesystem::path& path);

// A place at which a socket has been shown to work.
class SocketPlace {
 public:
  // Creates the folder if it is missing, and removes whatever is at `path`. Fails if the folder is not the
  // user's alone, or its file system cannot hold a socket.
  static absl::StatusOr<SocketPlace> Prepare(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }

  // What to listen on: a short name for `path` that is good in this process, while this object lives. It
  // follows the folder, so a listener that cleans up cannot remove a successor's socket.
  std::filesystem::path address() const;

 private:
  SocketPlace(File folder, std::filesystem::path path) : folder_(std::move(folder)), path_(std::move(path)) {}

  File folder_;
  std::filesystem::path path_;
};

}  // namespace remora
