#include "index-service/memory/briefing/audience.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "common/store/sourced.h"
#include "index-service/memory/core/source_and_metadata.h"
#include "index-service/text/secrets/secrets.h"

namespace remora::briefing {
namespace {

// `loaded_by` lists editors, each with a colon and a folder if it loads the file only when it works there.
bool LoadsItself(const Audience& audience, const storage::Memory& memory) {
  const std::string& editor = audience.editor;
  // Once it has been edited here, it is no longer what the file says.
  const bool is_as_in_file = IsSection(memory.msg_id)
                                 ? memory.provenance.host == kSourceWriter
                                 : memory.provenance.host == editor && memory.msg_id.starts_with(editor);
  if (editor.empty() || !is_as_in_file || memory.metadata.find(editor) == std::string::npos) return false;
  const std::vector<std::string> loaders =
      absl::StrSplit(memory::ReadStringMembers(memory.metadata, {"loaded_by"}).values.front(), ',');
  const std::string here = fmt::format("{}:{}/", editor, audience.folder);
  return std::ranges::any_of(
      loaders, [&](const std::string& loader) { return loader == editor || here.starts_with(loader + "/"); });
}

}  // namespace

bool Audience::MayBeGiven(const storage::Memory& memory, absl::Time now) const {
  const Traits& traits = memory.traits;
  if (traits.validity.At(now) != Currency::kCurrent) return false;
  if (traits.tier == Tier::kCandidate && text::MayHoldCredential(memory.content)) return false;
  // No file makes an editor ask before an action, so a guard must reach it all the same.
  return traits.guard || !LoadsItself(*this, memory);
}

}  // namespace remora::briefing
