#include "index-service/memory/graph/traverse.h"
#include "index-service/rpc/messages/declarations.h"
#include "index-service/rpc/messages/request_scope.h"
#include "index-service/rpc/services/services.h"
#include "remora/v1/associations.grpc.pb.h"

namespace remora::rpc {
namespace {

using grpc::ServerContext;
using memory::Call;

memory::DeclareInput InputFrom(const v1::DeclareRequest& in) {
  memory::DeclareInput input{.agent = in.agent_id(),
                             .project = in.project_id(),
                             .channel = in.channel(),
                             .anchor = in.anchor_ref(),
                             .declarations = ReadDeclarations(in.associations())};
  input.retracted_relations.assign(in.retract().relations().begin(), in.retract().relations().end());
  for (const auto& mention : in.retract().mentions())
    input.retracted_mentions.emplace_back(mention.entity(), mention.ref());
  return input;
}

void Write(const memory::Neighbourhood::Entity& reached, v1::TraverseResponse::Entity& out) {
  const std::vector<storage::EntityName>& names = reached.entity.names;
  out.set_id(reached.entity.id);
  out.set_name(names.front().spelling);
  out.set_hops(reached.hops);
  for (const storage::EntityName& alias : std::span(names).subspan(1)) out.add_aliases(alias.spelling);
  for (const RecordRef record : reached.mentions) out.add_mentions(record.ToString());
  out.set_mentions_omitted(static_cast<int64_t>(reached.mentions_omitted));
}

void Write(const storage::Relation& relation, v1::TraverseResponse::Relation& out) {
  out.set_id(relation.id);
  out.set_subject(relation.subject.id);
  out.set_predicate(relation.predicate);
  out.set_object(relation.object.id);
  out.set_declared_by(relation.declared.by);
  out.set_declared_at(relation.declared.at);
  if (relation.anchor) out.set_anchor_ref(relation.anchor->ToString());
}

void Write(const memory::Neighbourhood& found, v1::TraverseResponse& out) {
  bool limited = found.entities_omitted > 0;
  for (const memory::Neighbourhood::Entity& entity : found.entities) {
    Write(entity, *out.add_entities());
    limited = limited || entity.mentions_omitted > 0;
  }
  for (const storage::Relation& relation : found.relations) Write(relation, *out.add_relations());
  out.set_entities_omitted(static_cast<int64_t>(found.entities_omitted));
  if (found.stopped_by_hops) out.mutable_bounds()->add_omitted("max_hops");
  if (limited) out.mutable_bounds()->add_omitted("limit");
  if (found.entities.empty()) out.set_reason("no_such_entity");
}

class AssociationsService final : public GuardedService<v1::Associations> {
 public:
  using GuardedService::GuardedService;

  grpc::Status DeclareAssociations(ServerContext* context, const v1::DeclareRequest* request,
                                   v1::DeclareResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& /*call*/, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const memory::Declared declared, memory::Declare(core(), InputFrom(in)));
      out->set_result("declared");
      WriteDeclared(declared, *out->mutable_declared());
      if (in.has_retract()) {
        out->mutable_retracted()->set_relations(declared.retracted_relations);
        out->mutable_retracted()->set_mentions(declared.retracted_mentions);
      }
      return absl::OkStatus();
    });
  }

  grpc::Status Traverse(ServerContext* context, const v1::TraverseRequest* request,
                        v1::TraverseResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& /*call*/, const auto& in) -> absl::Status {
      const memory::TraverseQuery query{.agent = in.agent_id(),
                                        .entity = in.entity(),
                                        .scope = ScopeOf(in),
                                        .max_hops = in.max_hops(),
                                        .limit = static_cast<size_t>(in.limit())};
      ASSIGN_OR_RETURN(const memory::Neighbourhood found, memory::Traverse(core(), query));
      out->set_entity(in.entity());
      out->set_max_hops(in.max_hops());
      out->set_limit(in.limit());
      Write(found, *out);
      return absl::OkStatus();
    });
  }
};

}  // namespace

memory::Declarations ReadDeclarations(const v1::Declarations& in) {
  memory::Declarations declarations;
  for (const auto& entity : in.entities()) {
    declarations.entities.push_back({entity.name(), {entity.aliases().begin(), entity.aliases().end()}});
  }
  for (const auto& relation : in.relations()) {
    declarations.relations.push_back({relation.subject(), relation.predicate(), relation.object()});
  }
  return declarations;
}

void WriteDeclared(const memory::Declared& declared, v1::Declared& out) {
  for (const memory::Declared::Entity& entity : declared.entities) {
    v1::Declared::Entity& entry = *out.add_entities();
    entry.set_id(entity.id);
    entry.set_name(entity.name);
    entry.set_created(entity.created);
  }
  out.set_mentions(declared.mentions);
  out.mutable_relations()->Assign(declared.relations.begin(), declared.relations.end());
  for (const memory::Declared::Dropped& dropped : declared.dropped) {
    v1::Declared::Dropped& entry = *out.add_dropped();
    entry.set_item(dropped.item);
    entry.set_reason(dropped.reason);
  }
}

std::unique_ptr<grpc::Service> MakeAssociationsService(Guard& guard) {
  return std::make_unique<AssociationsService>(guard);
}

}  // namespace remora::rpc
