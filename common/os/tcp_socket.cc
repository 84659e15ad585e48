#include "common/os/tcp_socket.h"

#include <absl/strings/numbers.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <memory>

#include "common/os/platform.h"
#include "common/status.h"

namespace remora {
namespace {

void SwitchOn(int socket, int level, int option) {
  const int yes = 1;
  setsockopt(socket, level, option, &yes, sizeof yes);
}

std::string LocalAddress(const File& socket) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getsockname(socket.descriptor(), address, &size);
  getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return storage.ss_family == AF_INET6 ? fmt::format("[{}]:{}", host.data(), port.data())
                                       : fmt::format("{}:{}", host.data(), port.data());
}

}  // namespace

absl::StatusOr<TcpListener> TcpListener::Open(const std::string& address) {
  const size_t colon = address.rfind(':');
  std::string host = address.substr(0, colon);
  const std::string port = address.substr(colon + 1);
  if (uint32_t number = 0;
      colon == std::string::npos || host.empty() || !absl::SimpleAtoi(port, &number) || number > UINT16_MAX)
    return InvalidArgument("\"{}\" is not HOST:PORT, such as 127.0.0.1:8401 or 0.0.0.0:8401", address);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);

  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), port.c_str(), &hints, &found); error != 0)
    return InvalidArgument("cannot resolve {}: {}", host, gai_strerror(error));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);

  File socket(platform::OpenStreamSocket(found->ai_family), address);
  SwitchOn(socket.descriptor(), SOL_SOCKET, SO_REUSEADDR);  // So that a restart can take the port at once.
  SwitchOn(socket.descriptor(), IPPROTO_TCP, TCP_NODELAY);  // Its connections inherit this.
  if (bind(socket.descriptor(), found->ai_addr, found->ai_addrlen) != 0 ||
      listen(socket.descriptor(), SOMAXCONN) != 0)
    return FailedPrecondition("{}", Message(SystemError("listen on", address)));
  const std::string bound = LocalAddress(socket);
  return TcpListener{std::move(socket), bound, bound.starts_with("127.") || bound.starts_with("[::1]")};
}

std::optional<File> TcpListener::Accept() const {
  const int connection = platform::AcceptConnection(socket.descriptor());
  return connection < 0 ? std::nullopt : std::optional(File(connection, address));
}

void TcpListener::Shut() const { shutdown(socket.descriptor(), SHUT_RDWR); }

uint64_t SocketIdentity(int descriptor) {
  struct stat facts{};
  return fstat(descriptor, &facts) == 0 && S_ISSOCK(facts.st_mode) ? facts.st_ino : 0;
}

}  // namespace remora
