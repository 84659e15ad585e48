#include "common/version.h"

#include <array>
#include <charconv>

namespace remora {
namespace {

std::array<int, 3> Numbers(std::string_view version) {
  std::array<int, 3> numbers{};
  for (int& number : numbers) {
    std::from_chars(version.data(), version.data() + version.size(), number);
    const size_t dot = version.find('.');
    version = dot == std::string_view::npos ? "" : version.substr(dot + 1);
  }
  return numbers;
}

}  // namespace

std::string_view Version() { return REMORA_VERSION; }

bool IsOlderVersion(std::string_view version, std::string_view than) {
  return Numbers(version) < Numbers(than);
}

}  // namespace remora
