#pragma once

#include <string>
#include <string_view>

namespace remora::text {

// Whole sentences of a text that follow each other, and how much of a query they say.
struct SentenceRun {
  std::string text;             // An ellipsis marks an end at which the text goes on.
  size_t shared = 0;            // Distinct terms of the query, without compounds and the names of files.
  float share = 0;              // Of all those.
  bool has_identifier = false;  // One of the query's.
};

// The earliest run of at most `bytes` that shares the most with `query`. A long text that has the query's
// words here and there shares few in any one run.
SentenceRun BestRun(std::string_view text, std::string_view query, size_t bytes);

}  // namespace remora::text
