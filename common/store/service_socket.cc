#include "common/store/service_socket.h"

#include "common/status.h"

namespace remora {

std::optional<File> ConnectToService(const StorePaths& paths) {
  std::optional<File> connection = ConnectPrivateSocket(paths.socket);
  return connection ? std::move(connection) : ConnectPrivateSocket(paths.spare_socket);
}

absl::StatusOr<SocketPlace> PrepareServiceSocket(const StorePaths& paths) {
  absl::StatusOr<SocketPlace> beside = SocketPlace::Prepare(paths.socket);
  if (beside.ok()) return beside;
  absl::StatusOr<SocketPlace> spare = SocketPlace::Prepare(paths.spare_socket);
  if (spare.ok()) return spare;
  return Annotate(spare.status(), Message(beside.status()));
}

}  // namespace remora
