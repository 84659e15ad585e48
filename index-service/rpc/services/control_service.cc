#include "common/utf8.h"
#include "common/version.h"
#include "index-service/memory/cpersona/takeover.h"
#include "index-service/memory/status/overview.h"
#include "index-service/rpc/services/services.h"
#include "remora/v1/control.grpc.pb.h"

namespace remora::rpc {
namespace {

using grpc::ServerContext;

memory::AgentFilter Readable(const access::Caller& caller) {
  return [&caller](const std::string& agent) { return caller.grants.On(agent) >= access::Level::kRead; };
}

// A remote client learns nothing of the agents that it may not read, not even how much work they have.
absl::Status WriteQueue(memory::Core& core, const access::Caller& caller, v1::GetQueueStatusResponse& out) {
  out.set_enabled(core.settings().task_queue_enabled);
  if (!out.enabled()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const memory::QueueStatus queue,
                   memory::GetQueueStatus(core, caller.SeesEverything() ? nullptr : Readable(caller)));
  out.set_pending(queue.pending);
  out.set_max_retries(core.settings().task_max_retries);
  out.set_retry_delay(core.settings().task_retry_delay);
  out.set_dead(queue.dead);
  if (queue.dead > 0) out.set_last_error(queue.last_error);
  return absl::OkStatus();
}

void WriteModel(const embed::EmbedderState& state, const std::string& mode, v1::EmbedderStatus& out) {
  out.set_mode(mode);
  out.set_state(embed::EmbedderState::kPhaseNames.at(static_cast<size_t>(state.phase)));
  out.set_model(state.model);
  out.set_detail(state.detail);
}

void WriteStore(memory::Core& core, v1::GetStatusResponse& out) {
  out.set_store(core.database().Location());
  out.set_store_bytes(core.SizeInBytes());
  const storage::WriteHealth health = core.database().write_health();
  if (!health.last_error.ok()) {
    out.set_write_error(std::string(Message(health.last_error)));
    if (health.last_success) out.set_last_write_at(FormatTimestamp(*health.last_success));
  }
}

absl::Status WriteAgents(memory::Core& core, const access::Caller& caller, v1::GetStatusResponse& out) {
  ASSIGN_OR_RETURN(const std::vector<memory::AgentSummary> agents,
                   memory::SummariseAgents(core, Readable(caller)));
  for (const memory::AgentSummary& summary : agents) {
    v1::AgentStatus& agent = *out.add_agents();
    agent.set_agent_id(summary.agent);
    agent.set_memories(summary.memories);
    agent.set_episodes(summary.episodes);
  }
  return absl::OkStatus();
}

// How the service's settings differ from a client's, and what else the store's owner should hear.
void WriteGreeting(memory::Core& core, const v1::AttachRequest& in, v1::AttachResponse& out) {
  out.set_lacks_api_key(core.settings().embedding_mode == "api" && core.settings().embedding_api_key.empty());
  out.set_store_notice(utf8::Repair(cpersona::OriginalNotice(core).value_or("")));
  for (const auto& [name, digest] : StoreWideDigests(core.settings())) {
    const auto theirs = in.setting_digests().find(name);
    if (theirs != in.setting_digests().end() && theirs->second != digest) out.add_differing_settings(name);
  }
}

class ControlService final : public GuardedService<v1::Control> {
 public:
  ControlService(Guard& guard, ServiceFacts facts) : GuardedService(guard), facts_(std::move(facts)) {}

  grpc::Status Attach(ServerContext* context,
                      grpc::ServerReaderWriter<v1::AttachResponse, v1::AttachRequest>* stream) override {
    const Lifetime::Hold client(lifetime(), [context] { context->TryCancel(); });
    v1::AttachRequest request;
    v1::AttachResponse out;
    if (Knows(context)) stream->Read(&request);
    return Serve(__func__, context, &request, &out, [&](const AdmittedCall& call, const auto& in) {
      if (!core().database().StillInPlace()) {
        lifetime().End("its store was moved or deleted");
        return Unavailable("the service is stopping, because its store was moved or deleted");
      }
      out.set_version(std::string(Version()));
      if (!call.caller.is_local) {
        stream->Write(out);
        return absl::OkStatus();  // A remote client holds neither the service nor a thread.
      }
      WriteGreeting(core(), in, out);
      for (bool connected = stream->Write(out); connected;) connected = stream->Read(&request);
      return absl::OkStatus();
    });
  }

  grpc::Status GetStatus(ServerContext* context, const v1::GetStatusRequest* request,
                         v1::GetStatusResponse* out) override {
    return Serve(__func__, context, request, out, [&](const AdmittedCall& call, const auto& /*in*/) {
      out->set_version(std::string(Version()));
      out->set_uptime_seconds(absl::ToInt64Seconds(lifetime().uptime()));
      WriteModel(core().vectorizer().state(), core().settings().embedding_mode, *out->mutable_embedder());
      WriteModel(core().reranker().state(), "local", *out->mutable_reranker());
      if (call.caller.SeesEverything()) {
        out->set_pid(ProcessId());
        out->set_clients(lifetime().clients());
        out->set_log(facts_.log);
        WriteStore(core(), *out);
      }
      RETURN_IF_ERROR(WriteQueue(core(), call.caller, *out->mutable_queue()));
      return WriteAgents(core(), call.caller, *out);
    });
  }

  grpc::Status Authenticate(ServerContext* context, const v1::AuthenticateRequest* request,
                            v1::AuthenticateResponse* out) override {
    return Serve(__func__, context, request, out, [&](const AdmittedCall& call, const auto& /*in*/) {
      out->set_checked(call.caller.checked);
      out->set_caller(call.caller.Key());
      out->set_own_agent(call.caller.own_agent);
      return absl::OkStatus();
    });
  }

  grpc::Status Stop(ServerContext* context, const v1::StopRequest* request, v1::StopResponse* out) override {
    return Serve(__func__, context, request, out, [&](const AdmittedCall& call, const auto& /*in*/) {
      if (!call.caller.is_local) return PermissionDenied("a remote client cannot stop the service");
      lifetime().End("a client asked it to");
      return absl::OkStatus();
    });
  }

  grpc::Status GetQueueStatus(ServerContext* context, const v1::GetQueueStatusRequest* request,
                              v1::GetQueueStatusResponse* out) override {
    return Serve(__func__, context, request, out, [&](const AdmittedCall& call, const auto& /*in*/) {
      return WriteQueue(core(), call.caller, *out);
    });
  }

 private:
  const ServiceFacts facts_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeControlService(Guard& guard, ServiceFacts facts) {
  return std::make_unique<ControlService>(guard, std::move(facts));
}

}  // namespace remora::rpc
