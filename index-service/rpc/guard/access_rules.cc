#include "index-service/rpc/guard/access_rules.h"

#include <vector>

#include "common/status.h"
#include "proto/request_fields.h"
#include "proto/schema.h"

namespace remora::rpc {
namespace {

namespace pb = proto::pb;
using access::kEveryAgent;
using access::Level;

struct Need {
  std::string agent;
  Level level;
};
using Needs = std::vector<Need>;

// An empty agent means all of them, or whichever owns a row.
std::string AgentIn(const pb::Message& request, const char* field) {
  std::string agent = proto::TextField(request, field);
  return agent.empty() ? kEveryAgent : agent;
}

// A model that may name any path on the user's disk must be trusted with everything.
Needs FileNeeds(const pb::Message& request, const char* agent_field) {
  return {{proto::FlagField(request, "confined") ? AgentIn(request, agent_field) : kEveryAgent,
           Level::kReadWrite}};
}

Needs MergeNeeds(const pb::Message& request) {
  return {{AgentIn(request, "source_agent_id"),
           proto::TextField(request, "mode") == "move" ? Level::kReadWrite : Level::kRead},
          {AgentIn(request, "target_agent_id"), Level::kReadWrite}};
}

// Nullopt if nothing says, which must not be read as "needs nothing".
std::optional<Needs> NeedsOf(const pb::MethodDescriptor& method, const pb::Message& request) {
  const Level reading = proto::FlagField(request, "fix") ? Level::kReadWrite : Level::kRead;
  switch (method.options().GetExtension(v1::access)) {
    case v1::ACCESS_ANY_CLIENT:
      return Needs();
    case v1::ACCESS_READ:
      return Needs{{AgentIn(request, "agent_id"), reading}};
    case v1::ACCESS_READ_WRITE:
      return Needs{{AgentIn(request, "agent_id"), Level::kReadWrite}};
    case v1::ACCESS_READ_ALL:
      return Needs{{kEveryAgent, reading}};
    case v1::ACCESS_READ_WRITE_ALL:
      return Needs{{kEveryAgent, Level::kReadWrite}};
    case v1::ACCESS_BY_ARGUMENTS:
      if (method.name() == "Export") return FileNeeds(request, "agent_id");
      if (method.name() == "Import") return FileNeeds(request, "target_agent_id");
      if (method.name() == "Merge") return MergeNeeds(request);
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

const char* NameOf(Level level) { return level == Level::kRead ? "read" : "read-write"; }

std::string WhyNot(const access::Caller& caller, const Need& need) {
  if (!caller.listed) return fmt::format("the ACL file has no row for the client \"{}\"", caller.client);
  return fmt::format("the ACL file does not give the client \"{}\" {} access to {}{}", caller.client,
                     NameOf(need.level), need.agent == kEveryAgent ? "every agent" : "this agent",
                     caller.client_grants ? "; its users have only \"@me\"" : "");
}

}  // namespace

std::optional<std::string> ImpliedAgent(const pb::MethodDescriptor& method, const pb::Message& request,
                                        const access::Caller& caller) {
  if (!method.options().GetExtension(v1::implies_agent) || !proto::TextField(request, "agent_id").empty())
    return std::nullopt;
  return caller.grants.OnlyWritable();
}

absl::Status Denial(const std::string& tool, const access::Caller& caller, const std::string& agent,
                    Level level, const std::string& why) {
  v1::Failure denial;
  denial.set_tool(tool);
  denial.set_agent_id(agent);
  denial.set_required(NameOf(level));
  denial.set_client_id(caller.client);
  denial.set_detail(why);
  return proto::WithDetails(PermissionDenied("permission_denied"), denial);
}

absl::Status CheckAccess(const pb::MethodDescriptor& method, const pb::Message& request,
                         const access::Caller& caller) {
  const std::optional<Needs> needs = NeedsOf(method, request);
  if (!needs) return Internal("{} declares no access level, so nobody may call it", method.name());
  for (const Need& need : *needs) {
    if (caller.grants.On(need.agent) >= need.level) continue;
    return Denial(proto::DisplayName(method), caller, need.agent, need.level, WhyNot(caller, need));
  }
  return absl::OkStatus();
}

}  // namespace remora::rpc
