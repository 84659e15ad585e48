#include <algorithm>

#include "index-service/memory/changes/digest_text.h"
#include "index-service/memory/code/explain.h"
#include "index-service/memory/code/file_changes.h"
#include "index-service/memory/core/doubts.h"
#include "index-service/memory/core/previews.h"
#include "index-service/rpc/services/services.h"
#include "remora/v1/code.grpc.pb.h"

namespace remora::rpc {
namespace {

std::string DriftName(const storage::Memory& memory) {
  return std::string(kDriftNames.at(static_cast<size_t>(memory.traits.drift)));
}

void WriteExplained(const storage::Memory& memory, v1::ExplainFileResponse::Memory& out) {
  constexpr size_t kMostCharacters = 1000;
  out.set_ref(memory.ref().ToString());
  out.set_kind(memory.traits.kind);
  out.set_content(memory::Glimpse(memory.content, kMostCharacters));
  out.set_time(FormatInstant(memory.time()));
  if (memory.traits.drift != Drift::kNone) out.set_drift(DriftName(memory));
  if (std::string commit = code::CommitOf(memory); !commit.empty()) {
    out.set_commit(std::move(commit));
  } else {
    out.mutable_files()->Assign(memory.traits.files.begin(), memory.traits.files.end());
  }
}

void WriteExplained(const storage::Episode& digest, v1::ExplainFileResponse::Conversation& out) {
  out.set_ref(digest.ref().ToString());
  out.set_conversation(digest.conversation);
  out.set_host(digest.host);
  out.set_time(FormatInstant(digest.time()));
  out.set_title(digest.title);
  for (const memory::DigestLine& line : memory::ReadDigest(digest.summary)) {
    if (line.label == memory::DigestLine::kRequest && out.title().empty()) out.set_title(line.text);
    if (line.label == memory::DigestLine::kOutcome) out.set_outcome(line.text);
  }
}

class CodeService final : public GuardedService<v1::Code> {
 public:
  using GuardedService::GuardedService;

  grpc::Status ListTiedMemories(grpc::ServerContext* context, const v1::ListTiedMemoriesRequest* request,
                                v1::ListTiedMemoriesResponse* out) override {
    return Serve(
        __func__, context, request, out, [&](const memory::Call& /*call*/, const auto& in) -> absl::Status {
          ASSIGN_OR_RETURN(const auto memories, code::TiedMemories(core(), in.agent_id(), in.project_id()));
          for (const storage::Memory& memory : memories) {
            v1::ListTiedMemoriesResponse::Memory& tied = *out->add_memories();
            tied.set_id(memory.id);
            tied.set_version(code::VersionOf(memory));
            tied.mutable_files()->Assign(memory.traits.files.begin(), memory.traits.files.end());
            tied.set_since_micros(absl::ToUnixMicros(memory::StandsSince(memory)));
            tied.set_conversation(memory.provenance.conversation);
            tied.set_drift(DriftName(memory));
          }
          return absl::OkStatus();
        });
  }

  grpc::Status ReportFileChanges(grpc::ServerContext* context, const v1::ReportFileChangesRequest* request,
                                 v1::ReportFileChangesResponse* out) override {
    return Serve(
        __func__, context, request, out, [&](const memory::Call& call, const auto& in) -> absl::Status {
          std::vector<code::Finding> findings;
          for (const v1::ReportFileChangesRequest::Change& given : in.findings()) {
            findings.push_back({.id = given.id(),
                                .version = given.version(),
                                .new_files = {given.new_files().begin(), given.new_files().end()},
                                .drift = static_cast<Drift>(std::ranges::find(kDriftNames, given.drift()) -
                                                            kDriftNames.begin())});
          }
          ASSIGN_OR_RETURN(const int64_t applied,
                           code::ApplyFindings(core(), call, in.agent_id(), in.project_id(), findings));
          out->set_applied(applied);
          return absl::OkStatus();
        });
  }

  grpc::Status ExplainFile(grpc::ServerContext* context, const v1::ExplainFileRequest* request,
                           v1::ExplainFileResponse* out) override {
    return Serve(
        __func__, context, request, out, [&](const memory::Call& /*call*/, const auto& in) -> absl::Status {
          code::FileQuestion question{.agent = in.agent_id(), .project = in.project_id(), .root = in.root()};
          for (const v1::ExplainFileRequest::Name& name : in.paths()) {
            question.names.push_back({.path = name.path(), .is_unique = name.is_unique()});
            if (name.until_seconds() != 0)
              question.names.back().until = absl::FromUnixSeconds(name.until_seconds());
          }
          ASSIGN_OR_RETURN(const code::Explanation found, code::Explain(core(), question));
          for (const storage::Memory& memory : found.memories) WriteExplained(memory, *out->add_memories());
          for (const storage::Episode& digest : found.digests)
            WriteExplained(digest, *out->add_conversations());
          return absl::OkStatus();
        });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeCodeService(Guard& guard) { return std::make_unique<CodeService>(guard); }

}  // namespace remora::rpc
