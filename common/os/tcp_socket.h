#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>

#include "common/os/file.h"

namespace remora {

// Lets a listener take a port that its predecessor has just left, but not one that is in use.
void AllowRebinding(int socket);

// A listening socket, which never blocks.
struct TcpListener {
  // `address` is HOST:PORT, with an IPv6 host in brackets. Port 0 takes any that is free.
  static absl::StatusOr<TcpListener> Open(const std::string& address);

  // A connection that is waiting, which never blocks either.
  std::optional<File> Accept() const;

  // Refuses connections from now on, and wakes whoever waits for one.
  void Shut() const;

  File socket;
  std::string address;  // In numbers, with the port that it got.
  bool is_loopback = false;
};

// Names what `descriptor` now stands for, which differs once it has been closed, even if it is reused. 0 if
// nothing.
uint64_t SocketIdentity(int descriptor);

}  // namespace remora
