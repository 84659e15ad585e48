#pragma once

#include "index-service/storage/engine.h"

namespace remora::storage {

class PostgresEngine final : public Engine {
 public:
  absl::Status InsertInBulk(Connection& connection, Work work) const override;
  absl::Status DeleteInBulk(Connection& connection, std::string_view agent, Work work) const override;
  absl::Status RewriteAll(Connection& connection, Work work) const override;
  absl::StatusOr<LastIds> ReadLastIds(Connection& connection) const override;
  absl::Status RaiseLastIds(Connection& connection, const LastIds& ids) const override;

  absl::StatusOr<SchemaVersions> ReadSchemaVersions(Connection& connection) const override;
  absl::StatusOr<std::vector<SchemaDrift>> FindSchemaDrift(Connection& connection) const override;
  absl::StatusOr<std::vector<std::string>> FindDamage(Connection& connection, Depth depth) const override;
  absl::StatusOr<bool> TextIndexAgrees(Connection& connection, RecordKind kind, Depth depth) const override;
  absl::Status Recreate(Connection& connection, const SchemaDrift& drift) const override;
  absl::Status RebuildTextIndex(Connection& connection, RecordKind kind) const override;
};

}  // namespace remora::storage
