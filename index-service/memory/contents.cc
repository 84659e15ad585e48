#include "index-service/memory/contents.h"

#include "index-service/memory/cleaning.h"
#include "index-service/memory/previews.h"
#include "index-service/memory/record_text.h"

namespace remora::memory {

absl::StatusOr<Contents> GetContents(Core& core, const std::string& agent,
                                     const std::vector<std::string>& refs) {
  constexpr int64_t kBudget = 40'000;
  RETURN_IF_ERROR(RequireAgent(agent));
  if (refs.empty()) return InvalidArgument("refs is empty; give at least one, such as mem:12");
  return core.database().Get([&](storage::Connection& snapshot) -> absl::StatusOr<Contents> {
    Contents contents;
    Budget budget(kBudget);
    for (auto ref = refs.begin(); ref != refs.end(); ++ref) {
      ASSIGN_OR_RETURN(std::optional<Recalled> item,
                       WithRecord(snapshot, agent, RecordRef::Parse(*ref).value_or(RecordRef()),
                                  [](auto& record) { return Present(record); }));
      if (!item) {
        contents.missing.push_back(*ref);
      } else if (budget.Spend(utf8::Length(item->content) + utf8::Length(item->metadata))) {
        contents.items.push_back(*std::move(item));
      } else {
        contents.deferred.assign(ref, refs.end());
        contents.budget_chars = kBudget;
        break;
      }
    }
    return contents;
  });
}

}  // namespace remora::memory
