#include "index-service/storage/sqlite/text_index.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <set>

#include "common/utf8.h"
#include "index-service/storage/like_pattern.h"
#include "index-service/storage/records.h"

namespace remora::storage {
namespace {

// More trigrams than this narrow the candidates no further, and each one costs a lookup.
constexpr size_t kMaxTrigrams = 24;
constexpr int kPagesPerMergeStep = 256;

// The index keeps no positions, which keeps it small; so we ask for rows that have all of
// the fragment's trigrams. Each is quoted, which keeps the caller's text from being read as syntax.
std::string TrigramQuery(std::string_view fragment) {
  const size_t length = utf8::Length(fragment);
  const size_t stride = 1 + length / kMaxTrigrams;
  std::set<std::string> trigrams;
  for (size_t start = 0; start + 3 <= length; start += stride) {
    const std::string trigram(utf8::Prefix(fragment, 3));
    if (trigram.find('\0') == std::string::npos) {
      trigrams.insert(fmt::format("\"{}\"", absl::StrReplaceAll(trigram, {{"\"", "\"\""}})));
    }
    fragment.remove_prefix(utf8::Prefix(fragment, stride).size());
  }
  return absl::StrJoin(trigrams, " ");
}

}  // namespace

absl::Status SearchTextIndex(Connection& connection, RecordKind kind, std::string_view agent,
                             std::string_view fragment, Visitor<int64_t> visit) {
  const auto visit_row = [&](const Row& row) { return visit(row.Integer(0)); };
  if (const std::string query = TrigramQuery(fragment); !query.empty()) {
    return connection.Query(
        fmt::format("SELECT f.rowid FROM {0}_fts AS f CROSS JOIN {0} AS r ON r.id = f.rowid "
                    "WHERE {0}_fts MATCH $2 AND r.agent_id = $1 ORDER BY f.rowid DESC",
                    TableOf(kind)),
        {agent, query}, visit_row);
  }
  return connection.Query(
      fmt::format("SELECT id FROM {} WHERE agent_id = $1 AND {} LIKE $2 ESCAPE '\\' ORDER BY id DESC",
                  TableOf(kind), SearchableText(kind)),
      {agent, ContainsPattern(fragment)}, visit_row);
}

absl::Status CompactTextIndex(Database& database, absl::FunctionRef<bool()> keep_going) {
  for (const RecordKind kind : kRecordKinds) {
    const std::string merge =
        fmt::format("INSERT INTO {0}_fts ({0}_fts, rank) VALUES ('merge', $1)", TableOf(kind));
    // A negative size starts a merge of everything; a positive one carries it on.
    int pages = -kPagesPerMergeStep;
    for (bool merging = true; merging; pages = kPagesPerMergeStep) {
      if (!keep_going()) return Cancelled("the service is stopping");
      RETURN_IF_ERROR(database.Write([&](Connection& connection) -> absl::Status {
        ASSIGN_OR_RETURN(const int64_t before, connection.Number("SELECT total_changes()"));
        RETURN_IF_ERROR(connection.Run(merge, {pages}));
        ASSIGN_OR_RETURN(const int64_t after, connection.Number("SELECT total_changes()"));
        merging = after - before >= 2;  // FTS5's documented sign that there was work to do.
        return absl::OkStatus();
      }));
    }
  }
  return absl::OkStatus();
}

}  // namespace remora::storage
