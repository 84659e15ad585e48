#include "cli/capture/readers/records.h"

#include <nlohmann/json.hpp>

#include "common/status.h"

namespace remora::cli::capture {

Records::Records(Input& input, Framing framing, const Selection& selection, uint64_t position)
    : scanner_(input, position, framing == Framing::kLines),
      framing_(framing),
      selection_(selection),
      position_(position),
      record_(std::make_unique<shim::Json>()) {}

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
  const Sifted sifted = scanner_.Peek() == '{' ? Sift(scanner_, selection_) : Sifted();
  if (!sifted.complete && !scanner_.NextLine()) {
    ++skips[Skip::kUnfinished];
    return std::nullopt;
  }
  position_ = scanner_.position();
  return Parse(sifted, skips);
}

absl::StatusOr<std::optional<Value>> Records::NextInDocument(Skips& skips) {
  if (!in_list_) in_list_ = scanner_.Take('[');
  if (in_list_) {
    scanner_.Take(',');
    in_list_ = !scanner_.Take(']');
  }
  if (!in_list_ && scanner_.Peek() == 0) return std::nullopt;
  const Sifted sifted = Sift(scanner_, selection_);
  if (!sifted.complete) {
    if (scanner_.Ahead().empty()) return DataLoss("the JSON ends too early");
    return DataLoss("not valid JSON at byte {}", scanner_.position() + 1);
  }
  position_ = scanner_.position();
  return Parse(sifted, skips);
}

Value Records::Parse(const Sifted& sifted, Skips& skips) {
  if (sifted.complete && sifted.too_large) {
    ++skips[Skip::kTooLong];
    return {};
  }
  if (!sifted.complete || !shim::ParseJson(sifted.json, *record_, shim::BrokenText::kReplace).ok() ||
      !record_->is_object()) {
    ++skips[Skip::kBroken];
    return {};
  }
  if (sifted.long_texts > 0) skips[Skip::kTooLong] += sifted.long_texts;
  return Value(*record_);
}

absl::Status ForEachRecord(const std::filesystem::path& path, Framing framing, const Selection& selection,
                           Skips& skips, absl::FunctionRef<absl::Status(Value, uint64_t position)> visit) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Input> input, Input::Open(path));
  for (Records records(*input, framing, selection);;) {
    ASSIGN_OR_RETURN(const std::optional<Value> record, records.Next(skips));
    if (!record) return absl::OkStatus();
    if (record->exists()) RETURN_IF_ERROR(visit(*record, records.position()));
  }
}

}  // namespace remora::cli::capture
