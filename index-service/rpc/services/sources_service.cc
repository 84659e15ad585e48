#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/sourced/drop.h"
#include "index-service/memory/sourced/sync.h"
#include "index-service/rpc/services/services.h"
#include "remora/v1/sources.grpc.pb.h"

namespace remora::rpc {
namespace {

sourced::Passage SourcePassageOf(const v1::SyncSourcesRequest::Passage& in) {
  return {.content = in.content(),
          .traits = {.kind = in.kind(), .files = {in.files().begin(), in.files().end()}, .when = in.when()},
          .timestamp = in.timestamp(),
          .file = in.file(),
          .heading = in.heading(),
          .loaded_by = {in.loaded_by().begin(), in.loaded_by().end()},
          .commit = in.commit()};
}

absl::StatusOr<sourced::Reading> SourceReadingOf(const v1::SyncSourcesRequest& in) {
  sourced::Reading reading{.origin = {in.agent_id(), in.project_id(), in.origin()},
                           .named_files = {in.named_files().begin(), in.named_files().end()},
                           .whole_repository = in.whole_repository(),
                           .unread_files = {in.unread_files().begin(), in.unread_files().end()},
                           .dry_run = in.dry_run()};
  ASSIGN_OR_RETURN(reading.named_at, memory::ReadTime("named_at", in.named_at()));
  std::ranges::transform(in.passages(), std::back_inserter(reading.passages), SourcePassageOf);
  return reading;
}

class SourcesService final : public GuardedService<v1::Sources> {
 public:
  using GuardedService::GuardedService;

  grpc::Status SyncSources(grpc::ServerContext* context, const v1::SyncSourcesRequest* request,
                           v1::SyncSourcesResponse* out) override {
    return Serve(__func__, context, request, out, [&](const memory::Call& call, const auto& in) {
      ASSIGN_OR_RETURN(const sourced::Reading reading, SourceReadingOf(in));
      ASSIGN_OR_RETURN(const sourced::Synced synced, sourced::Sync(core(), call, reading));
      out->set_done(!synced.project_erased);
      out->set_project_erased(synced.project_erased);
      out->set_added(synced.added);
      out->set_superseded(synced.superseded);
      out->set_retired(synced.retired);
      out->set_known(synced.known);
      out->set_withheld(synced.withheld);
      out->mutable_problems()->Assign(synced.problems.begin(), synced.problems.end());
      return absl::OkStatus();
    });
  }

  grpc::Status DropSources(grpc::ServerContext* context, const v1::DropSourcesRequest* request,
                           v1::DropSourcesResponse* out) override {
    return Serve(__func__, context, request, out, [&](const memory::Call& /*call*/, const auto& in) {
      const sourced::Origin origin{in.agent_id(), in.project_id(), in.origin()};
      ASSIGN_OR_RETURN(const sourced::Dropped dropped,
                       sourced::Drop(core(), origin, in.file(), in.dry_run()));
      out->set_done(true);
      out->set_removed(dropped.removed);
      out->set_kept(dropped.kept);
      return absl::OkStatus();
    });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeSourcesService(Guard& guard) {
  return std::make_unique<SourcesService>(guard);
}

}  // namespace remora::rpc
