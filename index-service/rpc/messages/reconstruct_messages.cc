#include "index-service/rpc/messages/reconstruct_messages.h"

#include <algorithm>

#include "index-service/rpc/messages/recall_messages.h"
#include "index-service/rpc/messages/reply_tokens.h"

namespace remora::rpc {
namespace {

namespace pb = google::protobuf;
using reconstruct::Mode;
using reconstruct::Quoted;
using reconstruct::Reconstruction;
using ItemMessage = v1::ReconstructedItem;

// Default values are written only in a trace, and a mode also leaves out offsets and bounds.
enum class Detail : uint8_t { kBrief, kUsual, kTraced };

void Write(text::Span span, pb::RepeatedField<int64_t>& out) {
  out.Add(static_cast<int64_t>(span.begin));
  out.Add(static_cast<int64_t>(span.end));
}

void Write(std::span<const RecordRef> refs, pb::RepeatedPtrField<std::string>& out) {
  for (const RecordRef ref : refs) out.Add(ref.ToString());
}

bool IsWhole(const Quoted& quoted) { return quoted.quote.basis == text::QuoteBasis::kWhole; }

// The keys that a head and an excerpt share.
template <typename Message>
void WriteQuote(const Quoted& quoted, Message& out) {
  out.set_content(quoted.quote.content);
  if (!IsWhole(quoted)) out.set_content_len(static_cast<int64_t>(quoted.whole_length));
  if (!quoted.quote.cut_statement) return;
  out.set_context_incomplete(true);
  out.mutable_expand()->set_ref(quoted.ref.ToString());
  out.mutable_expand()->set_revision(quoted.revision);
  Write(*quoted.quote.cut_statement, *out.mutable_expand()->mutable_span());
}

void Write(const Quoted& excerpt, ItemMessage::Excerpt& out) {
  out.set_ref(excerpt.ref.ToString());
  WriteQuote(excerpt, out);
  if (IsWhole(excerpt)) return;
  out.mutable_block()->set_index(static_cast<int64_t>(excerpt.best_block));
  out.mutable_block()->set_of(static_cast<int64_t>(excerpt.blocks));
  Write(excerpt.quote.ranges.front(), *out.mutable_block()->mutable_span());
}

void Write(const reconstruct::Claim& claim, Detail detail, ItemMessage::Claim& out) {
  out.set_ref(claim.ref.ToString());
  out.set_as_of(claim.as_of);
  if (!claim.why.empty() || detail == Detail::kTraced) out.set_why(claim.why.empty() ? "seed" : claim.why);
  out.set_hops(claim.hops);
  for (const auto& [ref, name] : claim.roles) {
    ItemMessage::Role& role = *out.add_roles();
    role.set_ref(ref.ToString());
    role.set_role(name);
  }
}

void Write(const reconstruct::Item& item, Detail detail, ItemMessage& out) {
  out.set_head_ref(item.head.ref.ToString());
  WriteQuote(item.head, out);
  if (detail == Detail::kBrief && item.tie.empty() && item.claims.front().roles.empty()) {
    out.set_as_of(item.claims.front().as_of);
    return;
  }
  for (const reconstruct::Claim& claim : item.claims) Write(claim, detail, *out.add_claims());
  for (const Quoted& excerpt : item.excerpts) Write(excerpt, *out.add_excerpts());
  out.set_excerpts_omitted(std::ssize(item.claims) - 1 - std::ssize(item.excerpts));
  out.set_claims_omitted(static_cast<int64_t>(item.claims_omitted));
  for (const auto& [msg_id, refs] : item.conflicts) {
    ItemMessage::Conflict& conflict = *out.add_conflicts();
    Write(refs, *conflict.mutable_refs());
    conflict.set_reason("same_msg_id_same_timestamp");
    conflict.set_msg_id(msg_id);
  }
  if (!item.tie.empty()) out.set_independence_reason(std::string(item.tie));
  if (detail == Detail::kBrief) return;
  for (const text::Span range : item.head.quote.ranges) Write(range, *out.add_ranges()->mutable_ends());
  if (detail == Detail::kUsual) return;
  if (item.tie.empty()) out.set_independence_reason("singleton");
  out.set_quote_basis(std::string(text::NameOf(item.head.quote.basis)));
  if (!IsWhole(item.head)) out.set_content_truncated(true);
}

void Write(const reconstruct::Limit& limit, v1::ReconstructResponse::Policy& out) {
  out.set_source(std::string(limit.source));
  out.set_clamped(limit.clamped);
  out.set_reason(std::string(limit.reason));
}

void WritePolicies(const reconstruct::Limits& limits, const reconstruct::Asked& asked, Detail detail,
                   v1::ReconstructResponse& out) {
  const auto is_news = [&](const reconstruct::Limit& limit) {
    return limit.clamped || limit.forced || detail == Detail::kTraced;
  };
  if (is_news(limits.count)) {
    Write(limits.count, *out.mutable_count_report()->mutable_count_policy());
    if (asked.count) out.mutable_count_report()->set_requested_count(*asked.count);
  }
  if (is_news(limits.budget)) {
    Write(limits.budget, *out.mutable_budget_report()->mutable_budget_policy());
    if (asked.budget) out.mutable_budget_report()->set_requested_budget(*asked.budget);
  }
}

void WriteBounds(const Reconstruction& result, Detail detail, v1::ReconstructResponse& out) {
  if (result.cut || detail == Detail::kTraced) {
    out.set_effective_budget(result.limits.budget.value);
    out.set_used_budget(result.used_chars);
  }
  if (std::ranges::any_of(result.items, &reconstruct::Item::claims_omitted))
    out.mutable_bounds()->add_omitted("max_evidence");
  if (result.max_hops_reached) out.mutable_bounds()->add_omitted("max_hops");
  if (result.top_k_reached) out.mutable_bounds()->add_reached("top_k");
  if (!out.has_bounds() && detail != Detail::kTraced) return;
  out.mutable_bounds()->set_top_k(result.limits.top_k);
  out.mutable_bounds()->set_max_hops(result.limits.max_hops);
  out.mutable_bounds()->set_max_evidence(result.limits.max_evidence);
}

void WriteCoverage(const reconstruct::Trace& trace, v1::ReconstructTrace::Coverage& out) {
  out.set_normalization("nfkc");
  out.set_records(static_cast<int64_t>(trace.records));
  for (const reconstruct::QueryPart& part : trace.coverage) {
    if (part.holders.empty()) out.add_uncovered(out.parts_size());
    Write(part.holders, *out.add_covered_by()->mutable_refs());
    v1::ReconstructTrace::Part& written = *out.add_parts();
    Write(part.span, *written.mutable_span());
    written.set_kind(part.identifier ? "identifier" : "word");
  }
}

void WriteTraces(const Reconstruction& result, v1::ReconstructResponse& response) {
  const reconstruct::Trace& trace = *result.trace;
  v1::ReconstructResponse::Summary& summary = *response.mutable_reconstruction();
  summary.set_policy("v1");
  summary.set_candidate_count(std::ssize(trace.candidates));
  summary.set_cluster_count(std::ssize(trace.clusters));
  summary.set_selected_count(static_cast<int64_t>(trace.selected));

  v1::ReconstructTrace& out = *response.mutable_trace();
  Write(trace.candidates, *out.mutable_candidate_refs());
  for (const std::vector<RecordRef>& cluster : trace.clusters)
    Write(cluster, *out.add_clusters()->mutable_refs());
  if (!trace.terms.empty()) {
    out.mutable_cues()->mutable_entities()->Assign(trace.entities.begin(), trace.entities.end());
    out.mutable_cues()->mutable_terms()->Assign(trace.terms.begin(), trace.terms.end());
  }
  if (result.notes.trace) WriteTrace(*result.notes.trace, *out.mutable_recall());
  if (result.limits.mode != Mode::kNone) out.set_sequence("whole");
  WriteCoverage(trace, *out.mutable_coverage());
}

}  // namespace

v1::ReconstructResponse ResponseOf(const Reconstruction& result, const reconstruct::Asked& asked) {
  const Detail untraced = asked.mode == Mode::kNone ? Detail::kUsual : Detail::kBrief;
  const Detail detail = result.trace ? Detail::kTraced : untraced;
  v1::ReconstructResponse out;
  for (const reconstruct::Item& item : result.items) Write(item, detail, *out.add_items());
  out.set_effective_count(result.limits.count.value);
  out.set_returned_count(std::ssize(result.items));
  if (!result.shortfall.empty()) out.set_shortfall_reason(std::string(result.shortfall));
  WritePolicies(result.limits, asked, detail, out);
  if (detail != Detail::kBrief) WriteBounds(result, detail, out);
  if (result.quoted_by_words) out.set_quote_selection("lexical_only");
  WriteNotes(result.notes, out);
  out.set_awaiting_vectors(static_cast<int64_t>(result.notes.awaiting_vectors));
  if (result.trace) WriteTraces(result, out);
  if (asked.mode != Mode::kNone) {
    out.set_mode(asked.mode == Mode::kPro ? "pro" : "lite");
    out.set_cap(result.limits.cap);
    out.set_used_tokens(result.limits.cap);  // So that its own digits are counted.
    out.set_used_tokens(EstimateReplyTokens(out));
  }
  return out;
}

}  // namespace remora::rpc
