#include "index-service/memory/transfer/import.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/transfer/importer.h"

namespace remora::memory {
namespace {

using storage::Receipt;

// In a receipt's order.
template <typename Report>
auto NumbersOf(Report& r) {
  return std::array{&r.memories.imported,     &r.memories.skipped,       &r.memories.future,
                    &r.episodes.imported,     &r.episodes.skipped,       &r.episodes.future,
                    &r.profiles.imported,     &r.profiles.skipped,       &r.associations.entities,
                    &r.associations.mentions, &r.associations.relations, &r.folders,
                    &r.folder_members};
}

}  // namespace

Receipt ImportReport::ToReceipt() const {
  Receipt receipt{.text = absl::StrJoin(problems, "\n")};
  for (const int64_t* number : NumbersOf(*this)) receipt.numbers.push_back(*number);
  return receipt;
}

ImportReport ImportReport::FromReceipt(const Receipt& receipt) {
  ImportReport report{.problems = absl::StrSplit(receipt.text, '\n', absl::SkipEmpty())};
  for (size_t index = 0; int64_t* number : NumbersOf(report)) *number = receipt[index++];
  return report;
}

absl::StatusOr<ImportReport> Import(Core& core, const Call& call, const ImportOptions& options,
                                    RecordSource source) {
  if (!options.target_agent.empty())
    RETURN_IF_ERROR(Annotate(RequireAgent(options.target_agent), "target_agent_id"));
  const auto work = [&](storage::Connection& connection, Importer& importer) -> absl::StatusOr<Receipt> {
    ASSIGN_OR_RETURN(const ImportReport report, importer.Run(source));
    if (options.before_commit && !options.dry_run) RETURN_IF_ERROR(options.before_commit(connection));
    return report.ToReceipt();
  };
  ASSIGN_OR_RETURN(const Receipt receipt, WithImporter(core, call, options, work));
  return ImportReport::FromReceipt(receipt);
}

}  // namespace remora::memory
