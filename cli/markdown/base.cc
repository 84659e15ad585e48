#include "cli/markdown/base.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "cli/markdown/escapes.h"

namespace remora::cli::files {
namespace {

constexpr size_t kEditionsKept = 256;
constexpr size_t kChecksumLength = 10;

Stamp ReadStamp(std::istream& in) {
  std::string word;
  in >> word;
  return Stamp::Parse(word).value_or(Stamp());
}

}  // namespace

void FileHistory::Advance(const std::string& edition, const std::map<int64_t, Stamp>& stamps,
                          const Snapshot& store) {
  if (editions_.empty() || editions_.back() != edition) {
    ++generation_;
    editions_.push_back(edition);
    if (editions_.size() > kEditionsKept) editions_.erase(editions_.begin());
  }
  std::erase_if(held_, [&](const auto& held) { return !stamps.contains(held.first); });
  for (const auto& [id, stamp] : stamps) {
    Held& held = held_.try_emplace(id, Held{.since = generation_}).first->second;
    held.stamp = stamp;
    held.born = store.Find(id)->born;
  }
}

std::map<int64_t, Stamp> FileHistory::HeldSince(const std::string& edition) const {
  std::map<int64_t, Stamp> stamps;
  const auto found = std::ranges::find(editions_.rbegin(), editions_.rend(), edition);
  if (found == editions_.rend()) return stamps;
  const int64_t generation = generation_ - (found - editions_.rbegin());
  for (const auto& [id, held] : held_) {
    if (held.since <= generation) stamps.emplace_hint(stamps.end(), id, held.stamp);
  }
  return stamps;
}

bool Base::Wrote(const Memory& memory, const Stamp& stamp) const {
  return std::ranges::any_of(files, [&](const auto& file) {
    const auto held = file.second.held_.find(memory.id);
    return held != file.second.held_.end() && held->second.stamp == stamp && held->second.born == memory.born;
  });
}

Base Base::Parse(const std::string& text) {
  if (text.size() < kChecksumLength) return {};
  const std::string body = text.substr(kChecksumLength);
  if (!text.starts_with(Digest(body, kChecksumLength))) return {};
  Base base;
  FileHistory* file = nullptr;
  std::istringstream in(body);
  for (std::string word; in >> word;) {
    if (int64_t id = 0; word == "file" && in >> word) {
      file = &base.files[UnescapeName(word)];
      in >> file->generation_;
    } else if (word == "edition" && file != nullptr) {
      in >> file->editions_.emplace_back();
    } else if (word == "held" && file != nullptr && in >> id) {
      FileHistory::Held& held = file->held_[id];
      held.stamp = ReadStamp(in);
      in >> held.born >> held.since;
    } else if (word == "edit" && in >> id) {
      base.edits[id] = {.from = ReadStamp(in), .to = ReadStamp(in)};
    } else if (word == "typed" && in >> word >> id) {
      base.typed.push_back({word, id});
    } else if (word == "retired" && in >> id) {
      base.retired.insert(id);
    } else {
      return {};
    }
  }
  return base;
}

std::string Base::ToText() const {
  std::string body = "\n";
  for (const auto& [path, file] : files) {
    body += fmt::format("file {} {}\n", EscapeName(path, " "), file.generation_);
    for (const std::string& edition : file.editions_) body += fmt::format("edition {}\n", edition);
    for (const auto& [id, held] : file.held_)
      body += fmt::format("held {} {} {} {}\n", id, held.stamp.word(), held.born, held.since);
  }
  for (const auto& [id, edit] : edits)
    body += fmt::format("edit {} {} {}\n", id, edit.from.word(), edit.to.word());
  for (const auto& [digest, id] : typed) body += fmt::format("typed {} {}\n", digest, id);
  for (const int64_t id : retired) body += fmt::format("retired {}\n", id);
  return Digest(body, kChecksumLength) + body;
}

}  // namespace remora::cli::files
