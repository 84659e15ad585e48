#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>

#include "common/os/file.h"

namespace remora {

// A non-blocking listening socket.
struct TcpListener {
  // `address` is HOST:PORT, with an IPv6 host in brackets. Port 0 takes any that is free.
  static absl::StatusOr<TcpListener> Open(const std::string& address);

  // The next pending connection, if any. It is non-blocking too.
  std::optional<File> Accept() const;

  // Refuses connections from now on, and wakes whoever waits for one.
  void Shut() const;

  File socket;
  std::string address;  // Numeric HOST:PORT, with the port that was bound.
  bool is_loopback = false;
};

// The inode of the socket behind `descriptor`, which shows whether the number has been closed and reused. 0
// if it is not an open socket.
uint64_t SocketIdentity(int descriptor);

}  // namespace remora
