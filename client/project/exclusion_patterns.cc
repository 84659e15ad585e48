#include "client/project/exclusion_patterns.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "client/project/remotes.h"
#include "common/os/process.h"
#include "common/utf8.h"

namespace remora {
namespace {

namespace fs = std::filesystem;

bool BeginsAsPath(std::string_view text) { return text.find_first_of("/~$") == 0; }

// Other variables differ between the shell, the editor and the shim.
std::string WithHomeExpanded(std::string text) {
  for (const std::string_view variable : {"${HOME}", "$HOME"}) {
    if (text == variable || text.starts_with(std::string(variable) + '/'))
      text.replace(0, variable.size(), "~");
  }
  return ExpandHome(text, CurrentEnvironment());
}

bool IsWholeFolder(const std::string& text) {
  std::error_code error;
  return BeginsAsPath(text) && fs::exists(WithHomeExpanded(text), error);
}

// A path may hold blanks and colons, so it ends only where another path or a remote begins. A plain name may
// hold blanks too.
size_t EndOfItem(std::string_view text) {
  for (size_t at = 1; at < text.size(); ++at) {
    const std::string_view before = text.substr(0, at);
    const std::string_view after = text.substr(at + 1);
    if (text[at] == ';' || (text[at] == ':' && BeginsAsPath(before) && BeginsAsPath(after))) return at;
    if (!absl::ascii_isblank(text[at])) continue;
    const std::string_view word = after.substr(0, after.find(' '));
    const bool remote_follows = word.find('/') != std::string_view::npos && word.find('.') < word.find('/');
    const bool after_remote = !BeginsAsPath(before) && before.find('/') != std::string_view::npos;
    if (BeginsAsPath(after) || remote_follows || after_remote) return at;
  }
  return text.size();
}

void SplitItems(const std::string& line, std::vector<std::string>& items) {
  const std::vector<std::string> parts =
      IsWholeFolder(line) ? std::vector{line} : std::vector<std::string>(absl::StrSplit(line, ','));
  for (const std::string& part : parts) {
    for (std::string_view rest = utf8::Trim(part); !rest.empty();) {
      const size_t end = IsWholeFolder(std::string(rest)) ? rest.size() : EndOfItem(rest);
      AddName(items, std::string(utf8::Trim(rest.substr(0, end))));
      rest = utf8::Trim(rest.substr(std::min(end + 1, rest.size())));
    }
  }
}

std::string FlawIn(std::string_view pattern) {
  if (pattern.starts_with('~')) return "only your own home is known; write the whole path";
  if (pattern.find('$') != std::string_view::npos) return "no variable but $HOME is expanded";
  if (pattern == "." || pattern == ".." || pattern.starts_with("./") || pattern.starts_with("../"))
    return "a folder must begin with / or ~";
  if (pattern.starts_with('!') || pattern.find_first_of("?[]{}^|\\\"'") != std::string_view::npos)
    return "only * is special in a pattern";
  return "";
}

ExclusionItem ParseItem(const std::string& written) {
  std::string pattern = WithHomeExpanded(written);
  if (pattern.ends_with("/**")) pattern.resize(pattern.size() - 2);
  while (pattern.ends_with('/')) pattern.pop_back();
  ExclusionItem item{.written = written, .patterns = {pattern}, .flaw = FlawIn(pattern)};
  if (pattern.empty()) return item;  // The root, below which all folders lie.
  if (pattern.starts_with('/')) {
    AddName(item.patterns, RealPath(pattern));
    return item;
  }
  // Ids that come from a remote are in lower case, and the user may have pasted a URL, or a part of one.
  for (const std::string& url : {pattern, pattern + '/', "https://" + pattern}) {
    std::string name = NormaliseRemote(url);
    if (name.ends_with('/')) name.pop_back();
    AddName(item.patterns, name);
    if (!name.empty()) break;
  }
  AddName(item.patterns, absl::AsciiStrToLower(pattern));
  // "clients" or "acme/shop" may be any part of a path or of a remote.
  for (const std::string& whole : std::vector(item.patterns)) AddName(item.patterns, "*/" + whole);
  return item;
}

}  // namespace

std::vector<ExclusionItem> ParseExclusions(std::string_view setting) {
  std::vector<std::string> written;
  if (setting == "none") return {};
  for (const absl::string_view line : absl::StrSplit(std::string(setting), '\n'))
    SplitItems(std::string(absl::StripAsciiWhitespace(line)), written);
  std::vector<ExclusionItem> items;
  items.reserve(written.size());
  for (const std::string& text : written) items.push_back(ParseItem(text));
  return items;
}

}  // namespace remora
