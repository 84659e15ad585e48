// libsentencepiece, kept apart from the rest of the process.
//
// The library carries an old Protobuf and exports its symbols. Linked in the usual way, it and gRPC's
// Protobuf would call into each other and crash. So it is opened at first use, bound to its own symbols. Its
// header also declares an `absl::string_view` of its own, which is why this one includes nothing of Abseil.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sentencepiece {
class SentencePieceProcessor;
}  // namespace sentencepiece

namespace remora::embed {

// Immutable, and so thread-safe.
class SentencePiece {
 public:
  // `model` is the content of a model file. On failure, `cause` says why.
  static std::optional<SentencePiece> Load(std::string_view model, std::string& cause);

  std::vector<int> Encode(std::string_view text) const;

  int size() const;
  int unknown_id() const;
  int IdOf(std::string_view piece) const;

 private:
  using Processor = sentencepiece::SentencePieceProcessor;

  explicit SentencePiece(std::shared_ptr<const Processor> processor) : processor_(std::move(processor)) {}

  std::shared_ptr<const Processor> processor_;
};

}  // namespace remora::embed
