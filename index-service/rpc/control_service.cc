#include "common/utf8.h"
#include "common/version.h"
#include "index-service/cpersona/takeover.h"
#include "index-service/memory/overview.h"
#include "index-service/rpc/services.h"
#include "remora/v1/control.grpc.pb.h"

namespace remora::rpc {
namespace {

using grpc::ServerContext;
using memory::Call;

const char* NameOf(embed::EmbedderState::Phase phase) {
  constexpr std::array kNames = {"off", "preparing", "ready", "failing"};
  return kNames.at(static_cast<size_t>(phase));
}

absl::Status WriteQueue(memory::Core& core, v1::GetQueueStatusResponse& out) {
  out.set_enabled(core.settings().task_queue_enabled);
  if (!out.enabled()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const memory::QueueStatus queue, memory::GetQueueStatus(core));
  out.set_pending(queue.pending);
  out.set_max_retries(core.settings().task_max_retries);
  out.set_retry_delay(core.settings().task_retry_delay);
  out.set_dead(queue.dead);
  if (queue.dead > 0) out.set_last_error(queue.last_error);
  return absl::OkStatus();
}

void WriteEmbedder(memory::Core& core, v1::EmbedderStatus& out) {
  const embed::EmbedderState state = core.vectorizer().state();
  out.set_mode(core.settings().embedding_mode);
  out.set_state(NameOf(state.phase));
  out.set_model(state.model);
  out.set_detail(state.detail);
}

absl::Status WriteStore(memory::Core& core, const Grants& grants, v1::GetStatusResponse& out) {
  out.set_store_bytes(core.database().SizeInBytes());
  const storage::WriteHealth health = core.database().write_health();
  if (!health.last_error.ok()) {
    out.set_write_error(std::string(Message(health.last_error)));
    if (health.last_success) out.set_last_write_at(FormatTimestamp(*health.last_success));
  }
  ASSIGN_OR_RETURN(const std::vector<memory::AgentSummary> agents, memory::SummariseAgents(core));
  for (const memory::AgentSummary& summary : agents) {
    if (grants.On(summary.agent) < Level::kRead) continue;
    v1::AgentStatus& agent = *out.add_agents();
    agent.set_agent_id(summary.agent);
    agent.set_memories(summary.memories);
    agent.set_episodes(summary.episodes);
  }
  return absl::OkStatus();
}

class ControlService final : public GuardedService<v1::Control> {
 public:
  ControlService(Guard& guard, ServiceFacts facts) : GuardedService(guard), facts_(std::move(facts)) {}

  grpc::Status Attach(ServerContext* context,
                      grpc::ServerReaderWriter<v1::AttachResponse, v1::AttachRequest>* stream) override {
    const Lifetime::Hold client(lifetime(), [context] { context->TryCancel(); });
    v1::AttachRequest request;
    v1::AttachResponse out;
    stream->Read(&request);
    return Serve(__func__, context, &request, &out, [&](const Call& /*call*/, const auto& in) {
      if (!core().database().StillInPlace()) {
        lifetime().End("its store was moved or deleted");
        return Unavailable("the service is stopping, because its store was moved or deleted");
      }
      out.set_version(std::string(Version()));
      out.set_lacks_api_key(core().settings().embedding_mode == "api" &&
                            core().settings().embedding_api_key.empty());
      out.set_store_notice(utf8::Repair(cpersona::OriginalNotice(core()).value_or("")));
      for (const auto& [name, digest] : StoreWideDigests(core().settings())) {
        const auto theirs = in.setting_digests().find(name);
        if (theirs != in.setting_digests().end() && theirs->second != digest)
          out.add_differing_settings(name);
      }
      for (bool connected = stream->Write(out); connected;) connected = stream->Read(&request);
      return absl::OkStatus();
    });
  }

  grpc::Status GetStatus(ServerContext* context, const v1::GetStatusRequest* request,
                         v1::GetStatusResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& /*call*/, const auto& /*in*/) {
      out->set_version(std::string(Version()));
      out->set_pid(ProcessId());
      out->set_uptime_seconds(absl::ToInt64Seconds(lifetime().uptime()));
      out->set_clients(lifetime().clients());
      out->set_store(facts_.store);
      out->set_log(facts_.log);
      WriteEmbedder(core(), *out->mutable_embedder());
      RETURN_IF_ERROR(WriteQueue(core(), *out->mutable_queue()));
      return WriteStore(core(), grants(), *out);
    });
  }

  grpc::Status Stop(ServerContext* context, const v1::StopRequest* request, v1::StopResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& /*call*/, const auto& /*in*/) {
      lifetime().End("a client asked it to");
      return absl::OkStatus();
    });
  }

  grpc::Status GetQueueStatus(ServerContext* context, const v1::GetQueueStatusRequest* request,
                              v1::GetQueueStatusResponse* out) override {
    return Serve(__func__, context, request, out,
                 [&](const Call& /*call*/, const auto& /*in*/) { return WriteQueue(core(), *out); });
  }

 private:
  const ServiceFacts facts_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeControlService(Guard& guard, ServiceFacts facts) {
  return std::make_unique<ControlService>(guard, std::move(facts));
}

}  // namespace remora::rpc
