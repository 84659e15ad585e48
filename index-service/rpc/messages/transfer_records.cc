#include "index-service/rpc/messages/transfer_records.h"

#include <absl/strings/numbers.h>
#include "index-service/memory/core/source_and_metadata.h"
#include "index-service/rpc/messages/trait_messages.h"
#include "index-service/storage/turn_ids.h"

namespace remora::rpc {
namespace {

using memory::WithVector;
using storage::Tombstone;

// As text, because many readers of JSON round a number of 64 bits.
std::string ToHex(int64_t hash) { return fmt::format("{:016x}", static_cast<uint64_t>(hash)); }

std::optional<int64_t> FromHex(const std::string& text) {
  uint64_t hash = 0;
  return text.size() == 2 * sizeof hash && absl::SimpleHexAtoi(text, &hash)
             ? std::optional(static_cast<int64_t>(hash))
             : std::nullopt;
}

template <typename Kind, typename Message>
void WriteCommon(const WithVector<Kind>& line, Message& out) {
  out.set_id(line.record.id);
  out.set_agent_id(line.record.agent);
  out.set_project_id(line.record.project);
  out.set_channel(line.record.channel);
  out.set_created_at(line.record.created_at);
  out.set_uid(ToHex(line.record.uid));
  if (line.vector.empty()) return;
  out.set_embedding(line.vector);
  out.set_embedding_model(line.model);
}

template <typename Message>
storage::Record ReadCommon(const Message& in) {
  return {.id = in.id(),
          .agent = in.agent_id(),
          .project = in.project_id(),
          .channel = in.channel(),
          .created_at = in.created_at(),
          .uid = FromHex(in.uid()).value_or(0)};
}

template <typename T>
std::optional<T> If(bool present, const T& value) {
  return present ? std::optional(value) : std::nullopt;
}

void Write(const memory::Header& header, v1::Record& record) {
  v1::HeaderRecord& out = *record.mutable_header();
  out.set_version(header.version);
  out.set_agent_id(header.agent);
  out.set_exported_at(header.exported_at);
  out.set_memory_count(header.memories.value_or(0));
  out.set_episode_count(header.episodes.value_or(0));
  out.set_profile_count(header.profiles.value_or(0));
  out.set_has_profile(header.profiles > 0);
  if (header.entities) out.set_entity_count(*header.entities);
  if (header.mentions) out.set_mention_count(*header.mentions);
  if (header.relations) out.set_relation_count(*header.relations);
}

memory::Header Read(const v1::HeaderRecord& in) {
  return {.version = in.version(),
          .memories = If(in.has_memory_count(), in.memory_count()),
          .episodes = If(in.has_episode_count(), in.episode_count()),
          .profiles = If(in.has_profile_count(), in.profile_count()),
          .entities = If(in.has_entity_count(), in.entity_count()),
          .mentions = If(in.has_mention_count(), in.mention_count()),
          .relations = If(in.has_relation_count(), in.relation_count()),
          .folders = If(in.has_folder_count(), in.folder_count()),
          .folder_members = If(in.has_folder_member_count(), in.folder_member_count())};
}

void Write(const WithVector<storage::Memory>& line, v1::Record& record) {
  v1::MemoryRecord& out = *record.mutable_memory();
  const storage::Memory& memory = line.record;
  WriteCommon(line, out);
  out.set_msg_id(memory.msg_id);
  out.set_content(memory.content);
  if (!memory::CompactJson("", memory.source).ok()) out.set_source_text(memory.source);
  if (!memory::CompactJson("", memory.metadata).ok()) out.set_metadata_text(memory.metadata);
  out.set_source(out.has_source_text() ? "{}" : memory.source);
  out.set_metadata(out.has_metadata_text() ? "{}" : memory.metadata);
  out.set_timestamp(memory.timestamp);
  out.set_locked(memory.locked ? 1 : 0);
  out.set_recall_count(memory.recall_count);
  if (memory.last_recalled_at) out.set_last_recalled_at(*memory.last_recalled_at);
  WriteTraits(memory.traits, *out.mutable_traits());
  if (memory.provenance.at) WriteProvenance(memory.provenance, *out.mutable_provenance());
  if (memory.voice != storage::Voice::kNone)
    out.set_voice(std::string(storage::kVoiceNames.at(static_cast<size_t>(memory.voice))));
  out.mutable_sources()->Assign(memory.sources.begin(), memory.sources.end());
  if (memory.changed) out.set_changed_at(FormatInstant(*memory.changed));
  for (const storage::Version& version : line.versions) {
    v1::MemoryRecord::Version& earlier = *out.add_versions();
    earlier.set_content(version.content);
    WriteProvenance(version.provenance, *earlier.mutable_provenance());
  }
}

memory::TransferRecord Read(const v1::MemoryRecord& in) {
  absl::StatusOr<Traits> traits = ReadTraits(in.traits());
  if (!traits.ok()) return memory::Unreadable{std::string(Message(traits.status()))};
  storage::Memory memory{ReadCommon(in)};
  memory.traits = *std::move(traits);
  memory.provenance = ReadProvenance(in.provenance());
  memory.msg_id = in.msg_id();
  memory.content = in.content();
  memory.source = in.has_source_text() ? in.source_text() : in.source();
  memory.metadata = in.has_metadata_text() ? in.metadata_text() : in.metadata();
  memory.timestamp = in.timestamp();
  memory.locked = in.locked() != 0;
  memory.recall_count = in.recall_count();
  memory.last_recalled_at = If(in.has_last_recalled_at(), in.last_recalled_at());
  if (const auto* voice = std::ranges::find(storage::kVoiceNames, in.voice());
      voice != storage::kVoiceNames.end())
    memory.voice = static_cast<storage::Voice>(voice - storage::kVoiceNames.begin());
  for (const std::string& source : in.sources()) {
    if (const std::string_view turn = storage::TurnOf(source); !turn.empty())
      memory.sources.emplace_back(turn);
  }
  memory.changed = ParseTimestamp(in.changed_at());
  WithVector<storage::Memory> line{std::move(memory), in.embedding(), in.embedding_model()};
  for (const auto& version : in.versions())
    line.versions.push_back({version.content(), ReadProvenance(version.provenance())});
  return line;
}

void Write(const WithVector<storage::Episode>& line, v1::Record& record) {
  v1::EpisodeRecord& out = *record.mutable_episode();
  const storage::Episode& episode = line.record;
  WriteCommon(line, out);
  out.set_summary(episode.summary);
  out.set_keywords(episode.keywords);
  out.set_resolved(episode.resolved);
  WriteDigest(episode, out);
  if (!episode.written_in.empty()) out.set_written_in(episode.written_in);
  if (episode.start_time) out.set_start_time(*episode.start_time);
  if (episode.end_time) out.set_end_time(*episode.end_time);
}

WithVector<storage::Episode> Read(const v1::EpisodeRecord& in) {
  storage::Episode episode{ReadCommon(in)};
  episode.summary = in.summary();
  episode.keywords = in.keywords();
  episode.resolved = in.resolved();
  episode.conversation = in.digest().conversation();
  episode.host = in.digest().host();
  episode.title = in.digest().title();
  episode.written_in = in.written_in();
  episode.start_time = If(in.has_start_time(), in.start_time());
  episode.end_time = If(in.has_end_time(), in.end_time());
  return {std::move(episode), in.embedding(), in.embedding_model()};
}

bool IsPause(Tombstone::Kind kind) {
  return kind >= Tombstone::Kind::kPause && kind <= Tombstone::Kind::kProjectResumed;
}

void Write(const memory::OwnedTombstone& line, v1::Record& record) {
  v1::TombstoneRecord& out = *record.mutable_tombstone();
  const Tombstone& tombstone = line.tombstone;
  out.set_agent_id(line.agent);
  out.set_kind(std::string(Tombstone::kKindNames.at(static_cast<size_t>(tombstone.kind))));
  out.set_subject(ToHex(tombstone.subject));
  out.set_at(FormatInstant(tombstone.at));
  if (IsPause(tombstone.kind)) {
    if (tombstone.extent != INT64_MAX) out.set_until(FormatInstant(absl::FromUnixMicros(tombstone.extent)));
    return;
  }
  if (tombstone.scope != 0) out.set_scope(ToHex(tombstone.scope));
  if (tombstone.extent != 0) out.set_words(tombstone.extent);
}

memory::TransferRecord Read(const v1::TombstoneRecord& in) {
  const auto* const kind = std::ranges::find(Tombstone::kKindNames, in.kind());
  const std::optional<int64_t> subject = FromHex(in.subject());
  const std::optional<int64_t> scope = in.has_scope() ? FromHex(in.scope()) : 0;
  const std::optional<absl::Time> at = ParseTimestamp(in.at());
  const std::optional<absl::Time> until =
      in.has_until() ? ParseTimestamp(in.until()) : absl::InfiniteFuture();
  if (in.kind().empty() || kind == Tombstone::kKindNames.end())
    return memory::Unreadable{"the tombstone's kind is unknown"};
  if (!subject || !scope || !at || !until)
    return memory::Unreadable{
        "a tombstone's subject and scope must be 16 hexadecimal digits, and its times ISO 8601"};
  Tombstone tombstone{static_cast<Tombstone::Kind>(kind - Tombstone::kKindNames.begin()), *subject, *scope,
                      *at, in.words()};
  if ((tombstone.kind == Tombstone::Kind::kSentence || tombstone.kind == Tombstone::Kind::kPhrase) &&
      in.words() <= 0)
    return memory::Unreadable{"the tombstone does not say how many words it covers"};
  if (IsPause(tombstone.kind)) {
    tombstone.scope = absl::ToUnixMicros(*at);
    tombstone.extent = absl::ToUnixMicros(*until);
  }
  return memory::OwnedTombstone{in.agent_id(), tombstone};
}

void Write(const storage::Alias& alias, v1::Record& record) {
  v1::AliasRecord& out = *record.mutable_alias();
  out.set_agent_id(alias.agent);
  out.set_name(alias.name);
  out.set_project_id(alias.project);
}

void Write(const storage::Profile& profile, v1::Record& record) {
  v1::ProfileRecord& out = *record.mutable_profile();
  out.set_agent_id(profile.agent);
  out.set_user_id(profile.user);
  out.set_project_id(profile.project);
  out.set_content(profile.content);
  out.set_updated_at(profile.updated_at);
}

storage::Profile Read(const v1::ProfileRecord& in) {
  return {.agent = in.agent_id(),
          .user = in.user_id(),
          .project = in.project_id(),
          .content = in.content(),
          .updated_at = in.updated_at()};
}

void Write(const storage::Entity& entity, v1::Record& record) {
  v1::EntityRecord& out = *record.mutable_entity();
  out.set_id(entity.id);
  out.set_agent_id(entity.agent);
  out.set_project_id(entity.project);
  out.set_channel(entity.channel);
  for (const storage::EntityName& name : entity.names)
    *(&name == &entity.names.front() ? out.mutable_name() : out.add_aliases()) = name.spelling;
  out.set_declared_by(entity.declared.by);
  out.set_created_at(entity.declared.at);
}

storage::Entity Read(const v1::EntityRecord& in) {
  storage::Entity entity{.id = in.id(),
                         .agent = in.agent_id(),
                         .project = in.project_id(),
                         .channel = in.channel(),
                         .names = {{.spelling = in.name()}},
                         .declared = {in.declared_by(), in.created_at()}};
  for (const std::string& alias : in.aliases()) entity.names.push_back({.spelling = alias});
  return entity;
}

void Write(const storage::Mention& mention, v1::Record& record) {
  v1::MentionRecord& out = *record.mutable_mention();
  out.set_entity(mention.entity);
  out.set_ref(mention.record.ToString());
  out.set_declared_by(mention.declared.by);
  out.set_created_at(mention.declared.at);
}

storage::Mention Read(const v1::MentionRecord& in) {
  return {in.entity(), memory::ReadRef(in.ref()), {in.declared_by(), in.created_at()}};
}

std::string KindOf(storage::Node node) {
  return std::string(memory::kNodeKindNames[static_cast<size_t>(node.kind)]);
}

void Write(const storage::Relation& relation, v1::Record& record) {
  v1::RelationRecord& out = *record.mutable_relation();
  out.set_id(relation.id);
  out.set_agent_id(relation.agent);
  out.set_project_id(relation.project);
  out.set_channel(relation.channel);
  out.set_subject_kind(KindOf(relation.subject));
  out.set_subject_id(relation.subject.id);
  out.set_predicate(relation.predicate);
  out.set_object_kind(KindOf(relation.object));
  out.set_object_id(relation.object.id);
  if (relation.anchor) out.set_anchor_ref(relation.anchor->ToString());
  out.set_declared_by(relation.declared.by);
  out.set_declared_at(relation.declared.at);
}

storage::Relation Read(const v1::RelationRecord& in) {
  return {.id = in.id(),
          .agent = in.agent_id(),
          .project = in.project_id(),
          .channel = in.channel(),
          .subject = memory::ReadNode(in.subject_kind(), in.subject_id()),
          .predicate = in.predicate(),
          .object = memory::ReadNode(in.object_kind(), in.object_id()),
          .anchor = memory::ReadAnchor(in.anchor_ref()),
          .declared = {in.declared_by(), in.declared_at()}};
}

}  // namespace

void WriteRecord(const memory::TransferRecord& record, v1::Record& out) {
  std::visit(
      [&out](const auto& alternative) {
        // Some kinds occur only in imports.
        if constexpr (requires { Write(alternative, out); }) Write(alternative, out);
      },
      record);
}

memory::TransferRecord ReadRecord(const v1::Record& in) {
  switch (in.type_case()) {
    case v1::Record::kHeader:
      return Read(in.header());
    case v1::Record::kMemory:
      return Read(in.memory());
    case v1::Record::kEpisode:
      return Read(in.episode());
    case v1::Record::kProfile:
      return Read(in.profile());
    case v1::Record::kEntity:
      return Read(in.entity());
    case v1::Record::kMention:
      return Read(in.mention());
    case v1::Record::kRelation:
      return Read(in.relation());
    case v1::Record::kTombstone:
      return Read(in.tombstone());
    case v1::Record::kAlias:
      if (in.alias().name().empty() || in.alias().project_id().empty())
        return memory::Unreadable{"an alias needs a name and a project_id"};
      return storage::Alias{in.alias().agent_id(), in.alias().name(), in.alias().project_id()};
    case v1::Record::kFolder:
      return memory::Folder{in.folder().id(), in.folder().parent_id(), in.folder().name()};
    case v1::Record::kFolderMember:
      return memory::FolderMember{memory::ReadRef(in.folder_member().ref()), in.folder_member().folder_id()};
    case v1::Record::kUnreadable:
      return memory::Unreadable{in.unreadable()};
    case v1::Record::TYPE_NOT_SET:
      break;
  }
  return memory::Unreadable{"this service does not know the record's type"};
}

}  // namespace remora::rpc
