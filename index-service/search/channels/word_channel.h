// The channel that compares terms.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "index-service/search/channels/standardizer.h"
#include "index-service/search/index/posting_list.h"
#include "index-service/search/index/row.h"
#include "index-service/search/index/word_index.h"
#include "index-service/text/terms.h"

namespace remora::search {

struct QueryTerm {
  std::string key;
  std::string written;
  text::TermKind kind = text::TermKind::kWord;
  std::vector<Posting> postings;  // The selected rows that hold it, ascending.
  float weight = 1;               // Scales its BM25.
  bool from_alias = false;
};

// The distinct terms of a query, in order.
std::vector<QueryTerm> LookUpTerms(std::string_view query, const WordIndex& words,
                                   const Selection& selection);

// Appends the terms of other spellings of the query's names. An alias weighs as much as one term however many
// it has, and does not count towards coverage: a row that lacks it is no worse a match.
void AddAliasTerms(std::span<const std::string> aliases, const WordIndex& words, const Selection& selection,
                   std::vector<QueryTerm>& terms);

struct WordScores {
  // By row, for ranking.
  std::vector<float> bm25;
  // By row, for the gate: the share of the query's terms that it holds, weighted by rarity. From 0 to 1.
  std::vector<float> coverage;
  float best_coverage = 0;
  // The share of the query's terms that some selected row holds.
  float familiarity = 0;
  Moments moments;  // Of the selected rows' BM25.
};

// Document frequencies and the average length are those of the selection.
WordScores ScoreWords(std::span<const QueryTerm> terms, const WordIndex& words, const Selection& selection);

}  // namespace remora::search
