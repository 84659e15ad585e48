// Where a store's service and its clients meet.
#pragma once

#include <optional>

#include "common/os/private_socket.h"
#include "common/store/store_paths.h"

namespace remora {

// A connection to the store's service, if it is listening. Creates nothing.
std::optional<File> ConnectToService(const StorePaths& paths);

// Where the service is to listen. Only for the holder of the store's lock.
absl::StatusOr<SocketPlace> PrepareServiceSocket(const StorePaths& paths);

}  // namespace remora
