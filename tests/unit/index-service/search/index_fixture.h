#pragma once

#include <fmt/format.h>

#include <map>
#include <ranges>
#include <string>
#include <vector>

#include "index-service/search/agent_index.h"
#include "index-service/search/index/archive.h"
#include "index-service/text/unicode.h"

namespace remora::search {

using Vector = std::vector<float>;

struct Record {
  std::string text;
  std::vector<Vector> vectors;
  std::string project;
  std::string channel;
  std::string source;
  std::string speaker;
  std::string conversation;
  int day = 0;  // Since 1970.
  Traits traits;
};

// An index, and the records behind it for the exact channel to read.
class Store : public TextFinder {
 public:
  void Put(RecordRef ref, const Record& record) {
    records_[ref] = record;
    index_.Put({.ref = ref,
                .text = record.text,
                .project = record.project,
                .channel = record.channel,
                .source_id = record.source,
                .speaker = record.speaker,
                .conversation = record.conversation,
                .time = absl::UnixEpoch() + absl::Hours(24) * record.day,
                .vectors = {record.vectors.begin(), record.vectors.end()},
                .traits = record.traits});
  }

  // Returns the id, which counts from 1.
  int64_t Add(const Record& record, RecordKind kind = RecordKind::kMemory) {
    Put({kind, ++last_id_}, record);
    return last_id_;
  }

  void Remove(RecordRef ref) {
    records_.erase(ref);
    index_.Remove(ref);
  }

  absl::StatusOr<Ranking> Search(const Query& query) {
    index_.Settle();
    return index_.Search(query, *this);
  }

  std::vector<int64_t> Ids(const Query& query) {
    const Ranking ranking = Search(query).value();
    std::vector<int64_t> ids;
    ids.reserve(ranking.hits.size());
    for (const Hit& hit : ranking.hits) ids.push_back(hit.ref.id);
    return ids;
  }

  absl::Status Propose(std::string_view fragment, absl::FunctionRef<bool(RecordRef)> wanted,
                       absl::FunctionRef<bool(RecordRef, std::string_view)> visit) override {
    ++probes;
    const std::string folded = text::Fold(fragment);
    for (const auto& [ref, record] : std::views::reverse(records_)) {
      if (!proposes_everything && text::Fold(record.text).find(folded) == std::string::npos) continue;
      if (!wanted(ref)) continue;
      ++reads;
      if (!visit(ref, record.text)) break;
    }
    return outcome;
  }

  absl::StatusOr<bool> Read(RecordRef ref,
                            absl::FunctionRef<bool(RecordRef, std::string_view)> visit) override {
    if (!outcome.ok()) return outcome;
    ++reads;
    const auto found = records_.find(ref);
    return found == records_.end() || visit(ref, found->second.text);
  }

  const std::map<RecordRef, Record>& records() const { return records_; }
  AgentIndex& index() { return index_; }
  size_t MemoryBytes() const { return index_.MemoryBytes(); }

  absl::Status outcome;
  bool proposes_everything = false;
  int probes = 0;
  int reads = 0;

 private:
  AgentIndex index_;
  std::map<RecordRef, Record> records_;
  int64_t last_id_ = 0;
};

inline std::string ArchiveOf(const AgentIndex& index) {
  std::string bytes;
  const auto append = [&](std::string_view piece) {
    bytes += piece;
    return absl::OkStatus();
  };
  ArchiveWriter archive(append);
  AgentIndex::Image(index).Write(archive);
  return archive.Finish().ok() ? bytes : "";
}

inline std::optional<AgentIndex> FromArchive(std::string bytes, bool verify = true) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  ArchiveReader archive(*owner, owner);
  if (verify) archive.VerifyChecksum();
  return AgentIndex::Read(archive);
}

// Everything in a ranking, with floats to the last bit.
inline std::string Describe(const Ranking& ranking) {
  std::string text =
      fmt::format("{} rows, {} without a vector\n", ranking.rows_in_scope, ranking.rows_without_vector);
  for (const Hit& hit : ranking.hits) {
    text += fmt::format("{} {} {} {} {}\n", hit.ref.ToString(), hit.score, hit.words, hit.cosine.value_or(-2),
                        hit.literal);
  }
  return text;
}

}  // namespace remora::search
