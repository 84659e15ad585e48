#pragma once

#include "common/settings/settings.h"
#include "index-service/memory/transfer/export.h"

namespace remora {

struct Migration {
  bool to_postgres = true;
  bool replace = false;  // A target that holds something is backed up and replaced, and not refused.
};

// Copies the store between the file DB_PATH and the database DATABASE_URL, ids and all, in one transaction
// that is verified before it commits. The source is left as it is. No service may be running on either.
absl::StatusOr<memory::RecordTotals> Migrate(const Settings& settings, const Migration& migration);

}  // namespace remora
