// The messages that every tool built on recall shares.
#pragma once

#include <cmath>
#include <optional>

#include "index-service/memory/recall/recall.h"
#include "remora/v1/search.pb.h"

namespace remora::rpc {

// Further digits would only cost the reader tokens.
inline double Rounded(double score, int decimals = 4) {
  const double scale = std::pow(10.0, decimals);
  return std::round(score * scale) / scale;
}

// nullopt for an absent or empty cue.
absl::StatusOr<std::optional<memory::TimeCue>> ReadTimeCue(const v1::TimeCue& in);

void WriteAdvisory(const memory::Advisory& advisory, v1::Advisory& out);
void WriteCueReport(const memory::CueReport& report, v1::TimeCueReport& out);
void WriteTrace(const memory::RecallTrace& trace, v1::RecallTrace& out);

// Fills a response's `advisory` and `time_cue`.
template <typename Response>
void WriteNotes(const memory::RecallNotes& notes, Response& out) {
  if (notes.advisory) WriteAdvisory(*notes.advisory, *out.mutable_advisory());
  if (notes.time_cue) WriteCueReport(*notes.time_cue, *out.mutable_time_cue());
}

}  // namespace remora::rpc
