#include "index-service/memory/records/similar.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "index-service/search/agent_index.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/text/terms.h"

namespace remora::memory {
namespace {

using Terms = absl::flat_hash_set<std::string>;

// How far from the model's threshold towards 1 a cosine must be: 0.69 with the default model.
constexpr double kCloseMeaning = 0.55;
constexpr float kCloseWording = 0.6F;
constexpr size_t kSpareNeighbours = 5;

Terms TermsOf(std::string_view text) {
  Terms terms;
  text::ForEachTerm(text, [&](const text::Term& term) {
    const bool is_number = term.key.find_first_not_of("0123456789.,") == std::string_view::npos;
    if (!is_number && term.kind != text::TermKind::kCompound) terms.emplace(term.key);
  });
  return terms;
}

float Overlap(const Terms& a, const Terms& b) {
  const auto shared = std::ranges::count_if(a, [&](const std::string& term) { return b.contains(term); });
  return shared == 0 ? 0 : 2.0F * static_cast<float>(shared) / static_cast<float>(a.size() + b.size());
}

}  // namespace

absl::StatusOr<std::vector<Similar>> FindSimilar(Core& core, storage::Connection& snapshot,
                                                 const std::string& agent, const search::Scope& scope,
                                                 std::string_view text, const Embedded& embedded,
                                                 size_t limit) {
  search::Query query{
      .text = std::string(text), .scope = scope, .limit = limit + kSpareNeighbours, .now = core.now()};
  const storage::ModelId model = core.vectorizer().current_model();
  if (!embedded.vectors.empty() && embedded.model == model) query.vector = embedded.vectors.front();
  std::vector<search::Neighbour> neighbours;
  RETURN_IF_ERROR(core.indexes().With(snapshot, agent, model, [&](const search::AgentIndex& index) {
    neighbours = index.Neighbours(query);
    return absl::OkStatus();
  }));

  const double related = core.min_similarity();
  const double close = std::lerp(related, 1.0, kCloseMeaning);
  const Terms terms = TermsOf(text);
  std::vector<Similar> similar;
  for (const auto& [ref, cosine] : neighbours) {
    if (similar.size() == limit) break;
    if (cosine && *cosine < related) continue;
    ASSIGN_OR_RETURN(std::optional<storage::Memory> memory,
                     storage::MemoryTable(snapshot).Find(agent, ref.id));
    if (!memory) continue;
    const float overlap = Overlap(terms, TermsOf(memory->content));
    if (cosine >= close || overlap >= kCloseWording) similar.push_back({*std::move(memory), cosine, overlap});
  }
  return similar;
}

}  // namespace remora::memory
