#include "index-service/memory/briefing/nearness.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <vector>

#include "common/paths/file_pattern.h"

namespace remora::briefing {
namespace {

int NearnessOfOne(const std::string& file, const std::string& folder) {
  const auto parts_of = [](const std::string& path) -> std::vector<std::string> {
    return absl::StrSplit(path, '/', absl::SkipEmpty());
  };
  const std::vector<std::string> place = parts_of(folder);
  const std::vector<std::string> parts = parts_of(file.starts_with("./") ? file.substr(2) : file);
  // By its last parts, as "**/web/**" does.
  const FilePattern pattern(file, "");
  const bool names_folder = pattern.Names(folder + "/any") && !pattern.Names("any/any");
  int named = 0;
  for (size_t i = 0; i < std::min(parts.size(), place.size()) && parts[i] != "**"; ++i) {
    if (!FilePattern(parts[i], "").Names(place[i])) {
      if (names_folder) return 1;
      // A bare name is one in any folder.
      return file.find('/') == std::string::npos ? 0 : kElsewhere;
    }
    if (parts[i] != "*") ++named;
  }
  return named > 0 ? named : static_cast<int>(names_folder);
}

}  // namespace

int Nearness(std::span<const std::string> files, const std::string& folder) {
  if (files.empty() || folder.empty()) return 0;
  int nearest = kElsewhere;
  for (const std::string& file : files) nearest = std::max(nearest, NearnessOfOne(file, folder));
  return nearest;
}

}  // namespace remora::briefing
