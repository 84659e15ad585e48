#include "index-service/text/quoter.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include "common/utf8.h"
#include "index-service/text/literals.h"
#include "index-service/text/terms.h"
#include "index-service/text/unicode.h"

namespace remora::text {
namespace {

constexpr std::string_view kGap = " … ";

// Meaning has a weight of 1, so a block with the query's rare words beats any that is only close in meaning.
constexpr float kWordsWeight = 1.5F;

// Each costs a pass over the text, and a query may be a whole document.
constexpr size_t kMostFragments = 32;

// For each term of `query`, the blocks that hold it. A term that none holds may be the start of a word.
std::vector<std::vector<size_t>> FindTerms(const Outline& outline, std::string_view query) {
  struct Sought {
    std::string folded;
    std::vector<size_t> blocks;
  };
  std::map<std::string, Sought, std::less<>> terms;
  ForEachTerm(query,
              [&](const Term& term) { terms.emplace(term.key, Sought{.folded = Fold(term.written)}); });
  if (terms.empty()) terms.emplace("", Sought{.folded = Fold(Bare(query))});

  std::vector<std::string> folded;
  for (size_t block = 0; block < outline.blocks().size(); ++block) {
    const std::string_view text = outline.Slice(outline.blocks()[block]);
    folded.push_back(Fold(text));
    ForEachTerm(text, [&](const Term& term) {
      const auto found = terms.find(term.key);
      if (found == terms.end()) return;
      std::vector<size_t>& blocks = found->second.blocks;
      if (blocks.empty() || blocks.back() != block) blocks.push_back(block);
    });
  }

  std::vector<std::vector<size_t>> holders;
  size_t fragments = 0;
  for (auto& [key, term] : terms) {
    if (term.blocks.empty() && !term.folded.empty() && fragments++ < kMostFragments) {
      for (size_t block = 0; block < folded.size(); ++block) {
        if (Contains(folded[block], term.folded, Anchor::kWordStart)) term.blocks.push_back(block);
      }
    }
    holders.push_back(std::move(term.blocks));
  }
  return holders;
}

// The share of the query's terms that each block holds, weighted by their rarity among the blocks.
std::vector<float> Coverage(const Outline& outline, std::string_view query) {
  std::vector<float> coverage(outline.blocks().size());
  float total = 0;
  for (const std::vector<size_t>& holders : FindTerms(outline, query)) {
    const float rarity = std::log((static_cast<float>(coverage.size()) + 1) /
                                  (static_cast<float>(std::max<size_t>(holders.size(), 1)) - 0.5F));
    total += rarity;
    for (const size_t block : holders) coverage[block] += rarity;
  }
  for (float& share : coverage) share /= total;
  return coverage;
}

}  // namespace

std::string_view NameOf(QuoteBasis basis) {
  switch (basis) {
    case QuoteBasis::kWhole:
      return "whole";
    case QuoteBasis::kBlocks:
      return "blocks";
    case QuoteBasis::kLexical:
      return "lexical";
    case QuoteBasis::kStart:
      break;
  }
  return "start";
}

Quoter::Quoter(std::string text, std::string_view query, std::vector<float> cosines)
    : outline_(std::move(text)), cosines_(std::move(cosines)) {
  if (cosines_.size() != outline_.nodes().size()) cosines_.clear();
  std::vector<float> scores = Coverage(outline_, query);
  if (std::ranges::max(scores) > 0) basis_ = QuoteBasis::kLexical;
  for (float& score : scores) score *= kWordsWeight;

  // Models differ in the range of their cosines, so the text's own range is the scale.
  if (!cosines_.empty()) {
    const auto [least, most] = std::ranges::minmax(cosines_);
    if (most > least) {
      basis_ = QuoteBasis::kBlocks;
      for (size_t block = 0; block < scores.size(); ++block)
        scores[block] += (*CosineOf(block) - least) / (most - least);
    }
  }

  // Ties go to the block nearer the best one, as it is likelier to be its context.
  const auto best = static_cast<size_t>(std::ranges::max_element(scores) - scores.begin());
  order_.resize(scores.size());
  std::iota(order_.begin(), order_.end(), size_t{0});
  std::ranges::sort(order_, {}, [&](size_t block) {
    return std::tuple(-scores[block], std::max(block, best) - std::min(block, best), block);
  });
  ranks_.resize(order_.size());
  for (size_t rank = 0; rank < order_.size(); ++rank) ranks_[order_[rank]] = rank;
}

std::optional<float> Quoter::CosineOf(size_t block) const {
  if (cosines_.empty()) return std::nullopt;
  return cosines_[IndexAt(outline_.nodes(), outline_.blocks()[block].begin)];
}

size_t Quoter::RankOf(Span span) const {
  const size_t first = IndexAt(outline_.blocks(), span.begin);
  const size_t last = IndexAt(outline_.blocks(), span.end - 1);
  return std::ranges::min(std::span(ranks_).subspan(first, last - first + 1));
}

Span Quoter::Widen(Span span, std::span<const Span> parts, Span bounds, size_t limit) const {
  const auto fits = [&](Span wider) { return outline_.Trimmed(wider).size() <= limit; };
  while (true) {
    const Span before = span.begin > bounds.begin ? parts[IndexAt(parts, span.begin - 1)] : Span();
    const Span after = span.end < bounds.end ? parts[IndexAt(parts, span.end)] : Span();
    const bool before_fits = before.size() > 0 && fits({before.begin, span.end});
    const bool after_fits = after.size() > 0 && fits({span.begin, after.end});
    if (after_fits && (!before_fits || RankOf(after) < RankOf(before))) {
      span.end = after.end;
    } else if (before_fits) {
      span.begin = before.begin;
    } else {
      return span;
    }
  }
}

Quoter::Piece Quoter::PieceAt(size_t block, size_t limit) const {
  const Span span = outline_.blocks()[block];
  const Span statement = outline_.statements()[IndexAt(outline_.statements(), span.begin)];
  if (outline_.Trimmed(statement).size() <= limit) return {.span = statement, .block = block};
  const Span words = outline_.Trimmed(span);
  return {.span = words.size() > limit ? Span{words.begin, words.begin + limit}
                                       : Widen(span, outline_.blocks(), statement, limit),
          .block = block,
          .partial = true};
}

std::vector<Quoter::Piece> Quoter::Pieces(size_t limit) const {
  if (outline_.length() <= limit)
    return {{.span = {0, outline_.length()}, .block = best_block(), .whole = true}};
  std::vector<Piece> pieces;
  std::vector<bool> taken(outline_.statements().size());
  for (const size_t block : order_) {
    const size_t statement = IndexAt(outline_.statements(), outline_.blocks()[block].begin);
    if (!taken[statement]) pieces.push_back(PieceAt(block, limit));
    taken[statement] = true;
  }
  return pieces;
}

Quote Quoter::Join(std::span<const Piece> pieces) const {
  Quote quote{.basis = basis_};
  std::vector<Span> spans;
  for (const Piece& piece : pieces) {
    spans.push_back(piece.span);
    if (piece.partial && !quote.cut_statement)
      quote.cut_statement = outline_.statements()[IndexAt(outline_.statements(), piece.span.begin)];
  }
  std::ranges::sort(spans);
  for (const Span span : spans) {
    if (quote.ranges.empty() || quote.ranges.back().end < span.begin) quote.ranges.push_back(span);
    quote.ranges.back().end = span.end;
  }
  for (Span& range : quote.ranges) {
    if (!pieces.front().whole) range = outline_.Trimmed(range);
    if (range.size() == outline_.length()) quote.basis = QuoteBasis::kWhole;
    if (!quote.content.empty()) quote.content += kGap;
    quote.content += outline_.Slice(range);
  }
  return quote;
}

Quote Quoter::Best(size_t limit) const {
  const std::vector<Piece> pieces = Pieces(limit);
  Quote quote = Join(std::span(pieces).first(1));
  for (size_t count = 2; count <= pieces.size() && !pieces[count - 1].partial; ++count) {
    Quote longer = Join(std::span(pieces).first(count));
    if (utf8::Length(longer.content) > limit) break;
    quote = std::move(longer);
  }
  return quote;
}

Quote Quoter::Around(size_t limit) const {
  if (outline_.length() <= limit) return Best(limit);
  Piece piece = PieceAt(best_block(), limit);
  if (!piece.partial) piece.span = Widen(piece.span, outline_.statements(), {0, outline_.length()}, limit);
  return Join({&piece, 1});
}

}  // namespace remora::text
