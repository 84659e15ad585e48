#include "index-service/memory/briefing/safe_text.h"

#include "index-service/text/prose.h"
#include "index-service/text/secrets/secrets.h"

namespace remora::briefing {

absl::StatusOr<std::string> SafeText(memory::Core& core, storage::Connection& snapshot,
                                     const storage::Record& record, std::string_view text) {
  const text::Prose prose(text);
  ASSIGN_OR_RETURN(const auto former, core.former_texts().Of(snapshot, record.agent));
  ASSIGN_OR_RETURN(const auto outdated,
                   former->Check(snapshot, prose, record.project, record.created, core.now()));
  text::SentenceSet cut = outdated ? outdated->sentences : text::SentenceSet(prose.sentences().size());
  for (size_t i = 0; i < cut.size(); ++i) cut[i] = cut[i] || text::MayHoldCredential(prose.sentences()[i]);
  std::string kept = prose.Without(cut);
  return text::MayHoldCredential(kept) ? "" : kept;
}

}  // namespace remora::briefing
