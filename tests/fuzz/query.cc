// All that reads a query or a memory's text. The input's first line is the query, and the rest is the memory.
#include <cmath>
#include "common/utf8.h"
#include "index-service/text/passages.h"
#include "index-service/text/quoter.h"
#include "index-service/text/secrets/secrets.h"
#include "index-service/text/statements/statements.h"
#include "index-service/text/token_estimate.h"
#include "index-service/text/triggers/triggers.h"
#include "tests/fuzz/target.h"
#include "tests/unit/index-service/search/index_fixture.h"

namespace remora::fuzz {
namespace {

constexpr size_t kQuoteLength = 40;

void CheckCover(const std::vector<text::Span>& parts, size_t length) {
  size_t end = 0;
  for (const text::Span part : parts) {
    Require(part.begin == end && part.end >= end, "parts have no gap or overlap");
    end = part.end;
  }
  Require(!parts.empty() && end == length, "parts cover their text");
}

void Quote(const std::string& memory, std::string_view query) {
  const text::Quoter quoter(memory, query, {});
  const text::Outline& outline = quoter.outline();
  for (const auto* parts : {&outline.nodes(), &outline.blocks(), &outline.statements()})
    CheckCover(*parts, utf8::Length(memory));
  for (const text::Quote& quote : {quoter.Best(kQuoteLength), quoter.Around(kQuoteLength)})
    Require(utf8::IsValid(quote.content) && utf8::Length(quote.content) <= kQuoteLength, "a quote fits");
}

void Redact(std::string memory) {
  text::SecretCounts counts;
  text::RemoveSecrets(memory, counts);
  const std::string once = memory;
  text::RemoveSecrets(memory, counts);
  Require(utf8::IsValid(once) && memory == once, "one pass removes every secret, and leaves UTF-8");
}

void Search(const std::string& memory, const std::string& query) {
  search::Store store;
  store.Add({.text = memory, .speaker = "dana", .conversation = "one"});
  store.Add({.text = query, .conversation = "one", .day = 20'000});
  const search::Ranking ranking =
      store.Search({.text = query, .now = absl::FromUnixSeconds(1'750'000'000), .explain = true}).value();
  for (const search::Hit& hit : ranking.hits) Require(std::isfinite(hit.score), "a score is finite");
}

void Trigger(const std::string& rule, const std::string& command) {
  const std::vector<triggers::Invocation> started = triggers::InvocationsOf(command);
  const triggers::Triggers found = triggers::FindTriggers(rule, {});
  for (const std::string& file : found.files) Require(utf8::IsValid(file), "a rule's file is UTF-8");
  for (const triggers::CommandTrigger& trigger : found.commands) {
    Require(utf8::IsValid(trigger.text), "a rule's command is UTF-8");
    Require(!trigger.Matches(started) || !started.empty(), "only a command matches");
  }
}

void Run(std::string_view input) {
  const std::string whole = utf8::Repair(input);
  const std::string query = whole.substr(0, whole.find('\n'));
  const std::string memory = whole.substr(query.size());
  if (!utf8::Trim(query).empty()) Search(memory, query);
  Quote(memory, query);
  Redact(whole);
  Trigger(memory, query);
  for (const std::string_view passage : text::Passages(whole))
    Require(utf8::IsValid(passage), "a passage is UTF-8");
  for (const text::Statement& statement : text::FindStatements({.prompt = whole}))
    Require(utf8::IsValid(statement.text), "a statement is UTF-8");
  Require(text::EstimateTokens(whole) > 0 || whole.empty(), "text takes tokens");
}

}  // namespace

Target Query() { return {.name = "query", .run = Run}; }

}  // namespace remora::fuzz
