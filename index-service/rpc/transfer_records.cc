#include "index-service/rpc/transfer_records.h"

namespace remora::rpc {
namespace {

using memory::WithVector;

template <typename Kind, typename Message>
void WriteCommon(const WithVector<Kind>& line, Message& out) {
  out.set_id(line.record.id);
  out.set_agent_id(line.record.agent);
  out.set_project_id(line.record.project);
  out.set_channel(line.record.channel);
  out.set_created_at(line.record.created_at);
  if (!line.vector.empty()) out.set_embedding(line.vector);
}

template <typename Message>
storage::Record ReadCommon(const Message& in) {
  return {.id = in.id(),
          .agent = in.agent_id(),
          .project = in.project_id(),
          .channel = in.channel(),
          .created_at = in.created_at()};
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
}

memory::Header Read(const v1::HeaderRecord& in) {
  return {.version = in.version(),
          .memories = If(in.has_memory_count(), in.memory_count()),
          .episodes = If(in.has_episode_count(), in.episode_count()),
          .profiles = If(in.has_profile_count(), in.profile_count())};
}

void Write(const WithVector<storage::Memory>& line, v1::Record& record) {
  v1::MemoryRecord& out = *record.mutable_memory();
  const storage::Memory& memory = line.record;
  WriteCommon(line, out);
  out.set_msg_id(memory.msg_id);
  out.set_content(memory.content);
  out.set_source(memory.source);
  out.set_metadata(memory.metadata);
  out.set_timestamp(memory.timestamp);
  out.set_locked(memory.locked ? 1 : 0);
  out.set_recall_count(memory.recall_count);
  if (memory.last_recalled_at) out.set_last_recalled_at(*memory.last_recalled_at);
}

WithVector<storage::Memory> Read(const v1::MemoryRecord& in) {
  storage::Memory memory{ReadCommon(in)};
  memory.msg_id = in.msg_id();
  memory.content = in.content();
  memory.source = in.source();
  memory.metadata = in.metadata();
  memory.timestamp = in.timestamp();
  memory.locked = in.locked() != 0;
  memory.recall_count = in.recall_count();
  memory.last_recalled_at = If(in.has_last_recalled_at(), in.last_recalled_at());
  return {std::move(memory), in.embedding()};
}

void Write(const WithVector<storage::Episode>& line, v1::Record& record) {
  v1::EpisodeRecord& out = *record.mutable_episode();
  const storage::Episode& episode = line.record;
  WriteCommon(line, out);
  out.set_summary(episode.summary);
  out.set_keywords(episode.keywords);
  out.set_resolved(episode.resolved);
  if (episode.start_time) out.set_start_time(*episode.start_time);
  if (episode.end_time) out.set_end_time(*episode.end_time);
}

WithVector<storage::Episode> Read(const v1::EpisodeRecord& in) {
  storage::Episode episode{ReadCommon(in)};
  episode.summary = in.summary();
  episode.keywords = in.keywords();
  episode.resolved = in.resolved();
  episode.start_time = If(in.has_start_time(), in.start_time());
  episode.end_time = If(in.has_end_time(), in.end_time());
  return {std::move(episode), in.embedding()};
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

void Write(const memory::Unreadable& line, v1::Record& record) { record.set_unreadable(line.problem); }

}  // namespace

void WriteRecord(const memory::TransferRecord& record, v1::Record& out) {
  std::visit([&out](const auto& alternative) { Write(alternative, out); }, record);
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
    case v1::Record::kUnreadable:
      return memory::Unreadable{in.unreadable()};
    case v1::Record::TYPE_NOT_SET:
      break;
  }
  return memory::Unreadable{"this service does not know the record's type"};
}

}  // namespace remora::rpc
