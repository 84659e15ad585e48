#include "index-service/memory/transfer/import.h"

#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/transfer/importer.h"

namespace remora::memory {

absl::StatusOr<ImportReport> Import(Core& core, const Call& call, const ImportOptions& options,
                                    RecordSource source) {
  if (!options.target_agent.empty())
    RETURN_IF_ERROR(Annotate(RequireAgent(options.target_agent), "target_agent_id"));
  const auto work = [&](storage::Connection& connection, Importer& importer) -> absl::StatusOr<ImportReport> {
    ASSIGN_OR_RETURN(ImportReport report, importer.Run(source));
    if (options.before_commit && !options.dry_run) RETURN_IF_ERROR(options.before_commit(connection));
    return report;
  };
  return WithImporter<ImportReport>(core, call, options, work);
}

}  // namespace remora::memory
