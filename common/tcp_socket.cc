#include "common/tcp_socket.h"

#include <sys/socket.h>

namespace remora {

void AllowRebinding(int socket) {
  const int yes = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
}

}  // namespace remora
