#include "client/project/percent_encoding.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

namespace remora::client {

std::string PercentEncoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char byte : text) {
    const bool plain = absl::ascii_isalnum(byte) || byte == '-' || byte == '.' || byte == '_' || byte == '~';
    encoded += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

}  // namespace remora::client
