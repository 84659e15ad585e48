#include <span>

#include "index-service/memory/consolidation/consolidate.h"
#include "index-service/rpc/services/services.h"
#include "remora/v1/consolidation.grpc.pb.h"

namespace remora::rpc {
namespace {

template <typename T>
std::span<const T> FirstOf(const std::vector<T>& all, int64_t limit) {
  return std::span(all).first(std::min(all.size(), static_cast<size_t>(limit)));
}

void Write(const consolidation::Item& item, v1::ConsolidateResponse::Item& out) {
  out.set_ref(RecordRef{.id = item.id}.ToString());
  out.set_project_id(item.project);
  out.set_content(item.preview);
}

void Write(const consolidation::Outcome& outcome, v1::ConsolidateResponse::Item& out) {
  Write(outcome.item, out);
  out.set_reason(std::string(outcome.reason));
  if (outcome.in_favour_of != 0) out.set_in_favour_of(RecordRef{.id = outcome.in_favour_of}.ToString());
}

void Write(const consolidation::Report& report, int64_t limit, v1::ConsolidateResponse& out) {
  if (report.run) out.set_undo_run(*report.run);
  for (const auto& outcome : FirstOf(report.promoted, limit)) Write(outcome, *out.add_promoted());
  for (const auto& outcome : FirstOf(report.retired, limit)) Write(outcome, *out.add_retired());
  for (const consolidation::Pair& pair : FirstOf(report.review, limit)) {
    v1::ConsolidateResponse::Pair& entry = *out.add_review();
    entry.set_reason(std::string(pair.reason));
    Write(pair.older, *entry.mutable_older());
    Write(pair.newer, *entry.mutable_newer());
  }
  for (const consolidation::Doubt& doubt : FirstOf(report.doubtful, limit)) {
    v1::ConsolidateResponse::Item& entry = *out.add_doubtful();
    Write(doubt.item, entry);
    entry.set_reason(std::string(doubt.reason));
    entry.mutable_files()->Assign(doubt.files.begin(), doubt.files.end());
  }
  out.set_doubtful_omitted(std::ssize(report.doubtful) - out.doubtful_size());
  out.set_promoted_omitted(std::ssize(report.promoted) - out.promoted_size());
  out.set_retired_omitted(std::ssize(report.retired) - out.retired_size());
  out.set_omitted(std::ssize(report.review) - out.review_size());
  if (!report.review.empty()) {
    out.set_hint(
        "To settle a pair, store what is true with `supersedes` naming the outdated refs. "
        "Ask the user if you cannot tell.");
  }
  if (!report.doubtful.empty()) {
    out.set_hint(
        out.hint() + (out.has_hint() ? " " : "") +
        "Check each doubtful memory, and with update_memory correct it, set `confirmed`, or resolve it.");
  }
}

class ConsolidationService final : public GuardedService<v1::Consolidation> {
 public:
  using GuardedService::GuardedService;

  grpc::Status Consolidate(grpc::ServerContext* context, const v1::ConsolidateRequest* request,
                           v1::ConsolidateResponse* out) override {
    return Serve(
        __func__, context, request, out, [&](const memory::Call& call, const auto& in) -> absl::Status {
          const auto keep_going = [&] { return absl::Now() < call.deadline && !lifetime().ended(); };
          ASSIGN_OR_RETURN(
              const consolidation::Report report,
              consolidation::Consolidate(
                  core(), call, {.agent = in.agent_id(), .dry_run = in.dry_run(), .keep_going = keep_going}));
          out->set_dry_run(in.dry_run());
          Write(report, in.limit(), *out);
          return absl::OkStatus();
        });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeConsolidationService(Guard& guard) {
  return std::make_unique<ConsolidationService>(guard);
}

}  // namespace remora::rpc
