#include "index-service/memory/transfer/import.h"

#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/transfer/importer.h"

namespace remora::memory {
namespace {

struct ImportReceipt {
  ImportReport report;

  auto ReceiptFields() { return std::tie(report, report.updated, report.kept_out, report.erased); }
};

}  // namespace

absl::StatusOr<ImportReport> Import(Core& core, const Call& call, const ImportOptions& options,
                                    RecordSource source) {
  if (!options.target_agent.empty())
    RETURN_IF_ERROR(Annotate(RequireAgent(options.target_agent), "target_agent_id"));
  const auto work = [&](storage::Connection& connection,
                        Importer& importer) -> absl::StatusOr<ImportReceipt> {
    ASSIGN_OR_RETURN(ImportReport report, importer.Run(source));
    if (options.before_commit && !options.dry_run) RETURN_IF_ERROR(options.before_commit(connection));
    return ImportReceipt{std::move(report)};
  };
  ASSIGN_OR_RETURN(ImportReceipt receipt, WithImporter<ImportReceipt>(core, call, options, work));
  return std::move(receipt.report);
}

}  // namespace remora::memory
