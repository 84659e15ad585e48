#include "cli/markdown/layout.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "cli/markdown/escapes.h"
#include "common/store/traits.h"
#include "common/utf8.h"

namespace remora::cli::files {
namespace {

constexpr std::string_view kEmptyName = "%_";
constexpr std::string_view kContinued = "%+";  // Ends a folder whose name goes on in the one below it.
constexpr char kTwinMark = '~';
constexpr size_t kTwinDigestLength = 6;
constexpr size_t kLongestNameBytes = 72;  // Three times this, for escapes, and a suffix fit in 255.

bool IsWindowsDevice(const std::string& name) {
  const std::string stem = absl::AsciiStrToLower(name.substr(0, name.find('.')));
  return stem == "con" || stem == "prn" || stem == "aux" || stem == "nul" ||
         (stem.size() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")) &&
          absl::ascii_isdigit(static_cast<unsigned char>(stem[3])));
}

std::string SafeName(std::string_view text) {
  if (text.empty()) return std::string(kEmptyName);
  std::string name = EscapeName(text, R"(<>:"\|?*~)");
  const auto escape = [&name](size_t at) {
    name.replace(at, 1, fmt::format("%{:02X}", static_cast<unsigned char>(name[at])));
  };
  if (name.back() == '.' || name.back() == ' ') escape(name.size() - 1);
  if (absl::EndsWithIgnoreCase(name, ".md")) escape(name.size() - 3);
  if (name.front() == '.' || name.front() == ' ' || IsWindowsDevice(name)) escape(0);
  return name;
}

std::vector<std::string> FolderNames(std::string_view project) {
  std::vector<std::string> names;
  for (const std::string& part : std::vector<std::string>(absl::StrSplit(std::string(project), '/'))) {
    std::string_view rest = part;
    while (rest.size() > kLongestNameBytes) {
      size_t cut = kLongestNameBytes;
      while (cut > 1 && utf8::IsContinuation(rest[cut])) --cut;
      names.push_back(SafeName(rest.substr(0, cut)).append(kContinued));
      rest.remove_prefix(cut);
    }
    names.push_back(SafeName(rest));
  }
  return names;
}

// Takes all letters of the other alphabets that have case for one, which at worst costs a needless suffix.
std::string Caseless(std::string_view path) {
  std::string folded;
  for (size_t position = 0; position < path.size();) {
    const char32_t c = utf8::Next(path, position);
    if (c < 0x80) {
      folded += absl::ascii_tolower(static_cast<unsigned char>(c));
    } else {
      const bool has_case = c < 0x590 || (c >= 0x10A0 && c < 0x1100) || (c >= 0x1C80 && c < 0x2D30) ||
                            (c >= 0xFF21 && c <= 0xFF5A);
      utf8::Append(has_case ? U'?' : c, folded);
    }
  }
  return folded;
}

std::string ProjectPart(std::string_view name) {
  if (name.size() > kTwinDigestLength && name[name.size() - kTwinDigestLength - 1] == kTwinMark)
    name.remove_suffix(kTwinDigestLength + 1);
  if (name == kEmptyName) return "/";
  if (name.ends_with(kContinued)) return UnescapeName(name.substr(0, name.size() - kContinued.size()));
  return UnescapeName(name) + "/";
}

}  // namespace

std::string Layout::PathOf(const Place& place) {
  const auto [folder, is_new] = folders_.try_emplace(place.project);
  if (is_new) folder->second = FolderOf(place.project);
  return fmt::format("{}/{}s.md", folder->second, place.kind);
}

std::string Layout::FolderOf(std::string_view project) {
  if (project.empty()) return std::string(kGlobalFolder);
  const bool is_local = project.starts_with('/');
  std::string path(is_local ? kLocalFolder : kProjectsFolder);
  for (const std::string& name : FolderNames(project.substr(is_local ? 1 : 0))) {
    path.append("/").append(name);
    if (spellings_.try_emplace(Caseless(path), path).first->second != path)
      path.append(1, kTwinMark).append(Digest(name, kTwinDigestLength));
  }
  return path;
}

std::optional<Place> PlaceOf(const std::filesystem::path& path) {
  const std::vector<std::string> parts(path.begin(), path.end());
  const std::string name = absl::AsciiStrToLower(parts.back());
  const auto* const found = std::ranges::find_if(kMemoryKinds, [&](std::string_view one) {
    return name == fmt::format("{}s.md", one) || name == fmt::format("{}.md", one);
  });
  if (found == kMemoryKinds.end()) return std::nullopt;
  const std::string kind(*found);
  if (parts.front() == kGlobalFolder)
    return parts.size() == 2 ? std::optional(Place{"", kind}) : std::nullopt;
  std::string project = parts.front() == kLocalFolder ? "/" : "";
  for (size_t i = 1; i + 1 < parts.size(); ++i) project += ProjectPart(parts[i]);
  if (parts.size() < 3 || project.size() < 2 || !project.ends_with('/') || !utf8::IsValid(project))
    return std::nullopt;
  project.pop_back();
  return Place{std::move(project), kind};
}

}  // namespace remora::cli::files
