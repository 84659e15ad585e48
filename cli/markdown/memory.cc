#include "cli/markdown/memory.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "common/hash.h"

namespace remora::cli::files {

std::string Digest(std::string_view bytes, size_t length) {
  constexpr std::string_view kDigits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string digest;
  for (uint64_t hash = StableHash(bytes); digest.size() < length; hash /= kDigits.size())
    digest += kDigits[hash % kDigits.size()];
  return digest;
}

Stamp::Stamp(std::string_view origin, const Place& place, std::string_view text, const Marks& marks) {
  std::string marked = {marks.pinned ? 'p' : '-', marks.resolved ? 'r' : '-'};
  for (const std::string& tag : marks.tags) marked.append("\nt").append(tag);
  for (const std::string& file : marks.files) marked.append("\nf").append(file);
  if (!marks.when.empty()) marked.append("\nw").append(marks.when);
  word_ = Digest(origin, kOrigin.length) + Digest(text, kText.length) +
          Digest(place.kind + " " + place.project, kPlace.length) + Digest(marked, kMarks.length);
}

std::optional<Stamp> Stamp::Parse(std::string_view word) {
  if (word.size() != kLength || !std::ranges::all_of(word, absl::ascii_isalnum)) return std::nullopt;
  Stamp stamp;
  stamp.word_ = word;
  return stamp;
}

}  // namespace remora::cli::files
