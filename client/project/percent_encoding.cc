#include "client/project/percent_encoding.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <algorithm>
#include <charconv>
#include <cstdint>

namespace remora::client {

std::string PercentEncoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char byte : text) {
    const bool plain = absl::ascii_isalnum(byte) || byte == '-' || byte == '.' || byte == '_' || byte == '~';
    encoded += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::string PathOfUri(std::string_view uri) {
  if (uri.starts_with('/')) return std::string(uri);
  if (!uri.starts_with("file:///") && !uri.starts_with("file://localhost/") &&
      !uri.starts_with("vscode-remote://"))
    return "";
  uri.remove_prefix(std::min(uri.find('/', uri.find("//") + 2), uri.size()));
  std::string path;
  while (!uri.empty()) {
    uint8_t byte = 0;
    const bool escaped = uri.size() >= 3 && uri.front() == '%' &&
                         std::from_chars(uri.data() + 1, uri.data() + 3, byte, 16).ptr == uri.data() + 3;
    path += escaped ? static_cast<char>(byte) : uri.front();
    uri.remove_prefix(escaped ? 3 : 1);
  }
  return path;
}

}  // namespace remora::client
