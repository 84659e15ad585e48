#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/owned_record.h"
#include "index-service/memory/records/mirror.h"
#include "index-service/rpc/services/outbox.h"
#include "index-service/rpc/services/services.h"
#include "proto/schema.h"
#include "remora/v1/mirror.grpc.pb.h"

namespace remora::rpc {
namespace {

void WriteRow(storage::Memory& memory, v1::CuratedBatch::Row& row) {
  const Traits& traits = memory.traits;
  row.set_id(memory.id);
  row.set_project_id(std::move(memory.project));
  row.set_content(std::move(memory.content));
  row.set_kind(traits.kind);
  row.mutable_tags()->Assign(traits.tags.begin(), traits.tags.end());
  row.mutable_files()->Assign(traits.files.begin(), traits.files.end());
  row.set_when(traits.when);
  row.set_pinned(traits.pinned);
  row.set_resolved(traits.resolved);
  row.set_created_micros(absl::ToUnixMicros(memory.created));
  row.set_locked(memory::IsLocked(memory));
  row.set_retired(traits.validity.retired.has_value());
}

class MirrorService final : public GuardedService<v1::Mirror> {
 public:
  using GuardedService::GuardedService;

  grpc::Status ReadCurated(grpc::ServerContext* context, const v1::ReadCuratedRequest* request,
                           grpc::ServerWriter<v1::CuratedBatch>* writer) override {
    Outbox<v1::CuratedBatch> outbox(*context, *writer, core().database().LocalPath("").parent_path());
    v1::CuratedBatch batch;
    size_t bytes = 0;
    const auto add = [&](storage::Memory& memory) {
      v1::CuratedBatch::Row& row = *batch.add_rows();
      WriteRow(memory, row);
      bytes += row.ByteSizeLong();
      if (bytes < proto::kBatchBytes) return absl::OkStatus();
      RETURN_IF_ERROR(outbox.Add(batch));
      batch.clear_rows();
      bytes = 0;
      return absl::OkStatus();
    };
    return Serve(__func__, context, request, &batch, [&](const memory::Call& /*call*/, const auto& in) {
      RETURN_IF_ERROR(memory::RequireAgent(in.agent_id()));
      ASSIGN_OR_RETURN(*batch.mutable_store_id(), memory::StoreId(core()));
      ASSIGN_OR_RETURN(*batch.mutable_position(), memory::PositionOf(core(), in.agent_id()));
      batch.set_project_id(in.project_id());
      if (!in.position_only()) RETURN_IF_ERROR(memory::ForEachCurated(core(), in.agent_id(), add));
      return outbox.Send(batch);
    });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeMirrorService(Guard& guard) {
  return std::make_unique<MirrorService>(guard);
}

}  // namespace remora::rpc
