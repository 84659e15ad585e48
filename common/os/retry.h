#pragma once

#include <cerrno>

namespace remora {

// Repeats a system call for as long as a signal interrupts it, and returns its last result.
template <typename Call>
auto RetryIfInterrupted(const Call& call) {
  auto result = call();
  while (result == -1 && errno == EINTR) result = call();
  return result;
}

}  // namespace remora
