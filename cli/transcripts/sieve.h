// Nearly all of a transcript is tool output and images. The sieve steps over them as they stream by, so that
// only the members that a reader wants are held in memory and parsed.
#pragma once

#include <absl/status/status.h>

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cli/transcripts/input.h"

namespace remora::cli::capture {

// The members to keep, as paths such as "message.content.text". A list is looked through. An object that is
// selected with "*" becomes a list of `{"key": ..., "value": ...}`. A path that ends with "?" is of a text
// that is wanted only if it is short, and "PATH^OPENING" of one that is wanted only if it starts so, as JSON
// spells it. "PATH{}" is of an object, and a text in its place is not wanted. "PATH~" is of a command or its
// output: of a long one, the whole lines in shell::kOutputEndBytes at each end are wanted, unless it has the
// OPENING.
class Selection {
 public:
  Selection() = default;
  Selection(std::initializer_list<std::string_view> paths);

  // These members, and those of `other`: under `key`, or beside them if that is empty.
  Selection With(const std::string& key, const Selection& other) const;

  const Selection* Find(std::string_view key) const;
  bool only_if_short() const { return only_if_short_; }
  bool only_ends() const { return only_ends_; }
  const std::string& opening() const { return opening_; }

 private:
  std::map<std::string, Selection, std::less<>> members_;
  bool only_if_short_ = false;
  bool only_ends_ = false;
  std::string opening_;
};

// A place in an input. It can be kept from passing the end of a line.
class Scanner {
 public:
  // `input` is at `position`.
  Scanner(Input& input, uint64_t position, bool by_line)
      : input_(input), position_(position), by_line_(by_line) {}

  // Some of the bytes ahead; empty at the end of the line or the input, and after a failure.
  std::string_view Ahead();
  void Advance(size_t count);
  // Steps over white space, and returns the next byte or 0.
  char Peek();
  bool Take(char symbol);
  // Steps past the next newline. False if there is none.
  bool NextLine();

  uint64_t position() const { return position_; }
  const absl::Status& status() const { return status_; }

 private:
  void MeasureLine();

  Input& input_;
  uint64_t position_;
  bool by_line_;
  std::string_view piece_;
  size_t usable_ = 0;  // Of `piece_`, before any newline.
  absl::Status status_;
};

struct Sifted {
  std::string json;
  // The texts that were selected with "~", unescaped and in UTF-8. They are most of what is kept, and parsing
  // is slow, so `json` has only {"~": INDEX} in their places.
  std::vector<std::string> outputs;
  bool complete =
      false;  // The value's brackets and quotes all closed. What was dropped is checked no further.
  bool too_large = false;  // Even what was selected. `json` is then useless.
  int long_texts = 0;      // Selected strings of several megabytes, which have become null.
};

// Consumes one JSON value.
Sifted Sift(Scanner& scanner, const Selection& selection);

}  // namespace remora::cli::capture
