#include "index-service/text/best_run.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <vector>

#include "common/utf8.h"
#include "index-service/text/literals.h"
#include "index-service/text/patterns.h"
#include "index-service/text/prose.h"
#include "index-service/text/terms.h"

namespace remora::text {
namespace {

struct Wanted {
  bool counts = false;
  bool is_identifier = false;
};
using Terms = absl::flat_hash_map<std::string, Wanted>;

// Without the names of files, which say where the work is and not what it is.
Terms TermsOf(std::string_view query) {
  static const LazyRE2 file = {R"([\w@~./-]*(?:/[\w.-]+|\w\.[a-z]{1,4})\b)"};
  std::string rest(query);
  RE2::GlobalReplace(&rest, *file, " ");
  Terms terms;
  ForEachTerm(rest, [&](const Term& term) {
    terms[std::string(term.key)] = {.counts = term.kind != TermKind::kCompound,
                                    .is_identifier = IsIdentifier(term.written)};
  });
  return terms;
}

}  // namespace

SentenceRun BestRun(std::string_view text, std::string_view query, size_t bytes) {
  const Terms wanted = TermsOf(query);
  const Prose prose(text);
  const std::vector<std::string_view>& sentences = prose.sentences();
  std::vector<std::vector<const Wanted*>> held(sentences.size());
  for (size_t i = 0; i < sentences.size(); ++i) {
    ForEachTerm(utf8::Prefix(sentences[i], bytes), [&](const Term& term) {
      if (const auto found = wanted.find(std::string(term.key)); found != wanted.end())
        held[i].push_back(&found->second);
    });
  }
  absl::flat_hash_set<const Wanted*> best;
  std::string_view chosen;
  for (size_t first = 0; first < sentences.size(); ++first) {
    if (first > 0 && held[first].empty()) continue;
    absl::flat_hash_set<const Wanted*> shared;
    size_t size = 0;
    for (size_t next = first;
         next < sentences.size() && (next == first || size + sentences[next].size() <= bytes); ++next) {
      size += sentences[next].size();
      shared.insert(held[next].begin(), held[next].end());
    }
    if (first > 0 && shared.size() <= best.size()) continue;
    best = std::move(shared);
    chosen = utf8::Prefix(text.substr(sentences[first].begin() - text.begin(), size), bytes);
  }
  SentenceRun run{.text = std::string(utf8::Trim(chosen)),
                  .shared = static_cast<size_t>(std::ranges::count_if(best, &Wanted::counts)),
                  .has_identifier = std::ranges::any_of(best, &Wanted::is_identifier)};
  if (!chosen.empty() && chosen.begin() != text.begin()) run.text.insert(0, "… ");
  if (!chosen.empty() && chosen.end() != text.end()) run.text += " …";
  const auto all = std::ranges::count_if(wanted, [](const auto& entry) { return entry.second.counts; });
  run.share = all == 0 ? 0 : static_cast<float>(run.shared) / static_cast<float>(all);
  return run;
}

}  // namespace remora::text
