// git's configuration, the URLs in it, and the list of exclusions, which may hold such URLs.
#include "client/project/git_config.h"

#include "client/project/exclusion_patterns.h"
#include "client/project/remotes.h"
#include "common/utf8.h"
#include "tests/fuzz/target.h"

namespace remora::fuzz {
namespace {

void Run(std::string_view input) {
  for (const GitSetting& setting : ParseGitConfig(input)) {
    Require(!setting.key.empty(), "a setting has a key");
    const std::string id = NormaliseRemote(setting.value);
    Require(utf8::IsValid(id) && utf8::Length(id) <= 256, "the service takes any remote's id");
  }
  for (const ExclusionItem& item : ParseExclusions(input))
    Require(!item.written.empty() && !item.patterns.empty(), "an item has a pattern");
}

}  // namespace

Target GitConfig() { return {.name = "git_config", .run = Run}; }

}  // namespace remora::fuzz
