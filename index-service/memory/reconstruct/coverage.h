// Which records hold which words of the query: for a trace, to show what an answer leaves open.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "index-service/memory/reconstruct/row.h"
#include "index-service/text/outline.h"

namespace remora::reconstruct {

struct QueryPart {
  text::Span span;  // In the query's NFKC form.
  bool identifier = false;
  std::vector<RecordRef> holders;  // The rows that have all of its terms.
};

// Stop words are not parts.
std::vector<QueryPart> CoverageOf(std::string_view query, std::span<const Row* const> rows);

}  // namespace remora::reconstruct
