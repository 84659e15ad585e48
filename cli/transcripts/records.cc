#include "cli/transcripts/records.h"

#include <nlohmann/json.hpp>

#include <absl/strings/ascii.h>
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::capture {
namespace {

void PutBack(const std::vector<std::string>& outputs, client::Json& value) {
  if (!value.is_structured()) return;
  if (const auto index = value.find("~"); index != value.end()) {
    value = outputs.at(index->get<size_t>());
    return;
  }
  for (client::Json& inner : value) PutBack(outputs, inner);
}

}  // namespace

Records::Records(Input& input, Framing framing, const Selection& selection, Flaws& flaws, uint64_t position)
    : scanner_(input, position, framing == Framing::kLines),
      framing_(framing),
      selection_(&selection),
      flaws_(flaws),
      position_(position),
      record_(std::make_unique<client::Json>()) {}

Records::~Records() = default;

absl::StatusOr<std::optional<Value>> Records::Next(Skips& skips) {
  absl::StatusOr<std::optional<Value>> record =
      framing_ == Framing::kLines ? NextLine(skips) : NextInDocument(skips);
  RETURN_IF_ERROR(scanner_.status());
  return record;
}

absl::StatusOr<std::optional<Value>> Records::NextLine(Skips& skips) {
  while (scanner_.Peek() == 0 && scanner_.Ahead().empty()) {
    if (!scanner_.NextLine()) return std::nullopt;
  }
  flaws_.MoveTo(scanner_.position());
  const bool is_object = scanner_.Peek() == '{';
  const Sifted sifted = is_object ? Sift(scanner_, *selection_) : Sifted();
  if (sifted.complete) {
    position_ = scanner_.position();
    return Parse(sifted, skips);
  }
  std::string fault = is_object ? SyntaxFault() : "it is not a JSON object";
  const bool is_cut = scanner_.Ahead().empty();
  const bool is_ended = scanner_.NextLine();
  // A last line that is merely cut is probably still being written.
  if (is_ended || !is_cut) flaws_.Add(std::move(fault));
  ++skips[is_ended ? Skip::kBroken : Skip::kUnfinished];
  if (!is_ended) return std::nullopt;
  position_ = scanner_.position();
  return Value();
}

absl::StatusOr<std::optional<Value>> Records::NextInDocument(Skips& skips) {
  if (!in_list_) in_list_ = scanner_.Take('[');
  if (in_list_) {
    scanner_.Take(',');
    in_list_ = !scanner_.Take(']');
  }
  if (!in_list_ && scanner_.Peek() == 0) return std::nullopt;
  scanner_.Peek();  // The white space before a record may hold newlines.
  flaws_.MoveTo(scanner_.position());
  const Sifted sifted = Sift(scanner_, *selection_);
  if (!sifted.complete) {
    const std::string fault = SyntaxFault();
    return DataLoss("{}: {}", flaws_.PlaceOf(scanner_.position()), fault);
  }
  position_ = scanner_.position();
  return Parse(sifted, skips);
}

Value Records::Parse(const Sifted& sifted, Skips& skips) {
  const auto refuse = [&](Skip reason, const char* cause) {
    ++skips[reason];
    flaws_.Add(cause);
    return Value();
  };
  if (sifted.too_large) return refuse(Skip::kTooLong, "the record is too large");
  // The sieve has checked the brackets and the commas.
  if (!client::ParseJson(sifted.json, *record_, client::BrokenText::kReplace).ok())
    return refuse(Skip::kBroken, "not valid JSON: the record holds a malformed word, number or text");
  if (!record_->is_object()) return refuse(Skip::kBroken, "it is not a JSON object");
  if (!sifted.outputs.empty()) PutBack(sifted.outputs, *record_);
  if (sifted.long_texts > 0) {
    skips[Skip::kTooLong] += sifted.long_texts;
    flaws_.Add("a text of the record is too long, and was left out");
  }
  if (!utf8::IsValid(sifted.json)) flaws_.Add("the record is not UTF-8, so some characters became U+FFFD");
  return Value(*record_);
}

std::string Records::SyntaxFault() {
  const char symbol = scanner_.Peek();
  if (scanner_.Ahead().empty()) return "not valid JSON: it ends too early";
  if (symbol == '/') return "not valid JSON: it cannot hold comments";
  if (!absl::ascii_isgraph(symbol)) return "not valid JSON: a character is out of place";
  return fmt::format("not valid JSON: `{}` is out of place", symbol);
}

absl::Status ForEachRecord(const std::filesystem::path& path, Framing framing, const Selection& selection,
                           Skips& skips, Flaws& flaws,
                           absl::FunctionRef<absl::Status(Value, uint64_t position)> visit) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Input> input, Input::Open(path));
  for (Records records(*input, framing, selection, flaws);;) {
    ASSIGN_OR_RETURN(const std::optional<Value> record, records.Next(skips));
    if (!record) return absl::OkStatus();
    if (record->exists()) RETURN_IF_ERROR(visit(*record, records.position()));
  }
}

absl::Status ForEachRecord(const std::filesystem::path& path, Framing framing, const Selection& selection,
                           Skips& skips, absl::FunctionRef<absl::Status(Value, uint64_t position)> visit) {
  Flaws ignored(path);
  return ForEachRecord(path, framing, selection, skips, ignored, visit);
}

}  // namespace remora::cli::capture
