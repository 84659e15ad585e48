#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <memory>
#include <optional>

#include "cli/transcripts/flaws.h"
#include "cli/transcripts/sieve.h"
#include "cli/transcripts/skips.h"
#include "cli/transcripts/value.h"

namespace remora::cli::capture {

enum class Framing : uint8_t {
  kLines,     // An object a line. A broken line costs only itself.
  kDocument,  // One object, or a list of them.
};

// The JSON objects of a file, one at a time, in bounded memory. Broken text becomes U+FFFD.
class Records {
 public:
  // `input` is at `position`. It, `selection` and `flaws` must outlive this. `flaws` follows the reading, so
  // that what is added to it is about the latest record.
  Records(Input& input, Framing framing, const Selection& selection, Flaws& flaws, uint64_t position = 0);
  ~Records();

  // The next record, valid until the next call; nullopt at the end. What cannot be read is counted in
  // `skips`, is a flaw, and gives a value that does not exist. DataLoss: the file is damaged, and nothing
  // more can be read.
  absl::StatusOr<std::optional<Value>> Next(Skips& skips);

  // For the records from here on. It must outlive this too.
  void Select(const Selection& selection) { selection_ = &selection; }

  // Where a later reading can go on: after the last record, and before an unfinished one.
  uint64_t position() const { return position_; }

 private:
  absl::StatusOr<std::optional<Value>> NextLine(Skips& skips);
  absl::StatusOr<std::optional<Value>> NextInDocument(Skips& skips);
  Value Parse(const Sifted& sifted, Skips& skips);
  // Why the sieve has stopped short.
  std::string SyntaxFault();

  Scanner scanner_;
  Framing framing_;
  const Selection* selection_;
  Flaws& flaws_;
  uint64_t position_;
  bool in_list_ = false;
  std::unique_ptr<client::Json> record_;
};

// Gives `visit` every record that can be read, and stops at its first failure.
absl::Status ForEachRecord(const std::filesystem::path& path, Framing framing, const Selection& selection,
                           Skips& skips, Flaws& flaws,
                           absl::FunctionRef<absl::Status(Value, uint64_t position)> visit);
// The same, for a file whose flaws nobody is told of.
absl::Status ForEachRecord(const std::filesystem::path& path, Framing framing, const Selection& selection,
                           Skips& skips, absl::FunctionRef<absl::Status(Value, uint64_t position)> visit);

}  // namespace remora::cli::capture
