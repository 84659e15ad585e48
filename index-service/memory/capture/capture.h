// Storing a conversation's turns. docs/capture.md has the rules.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/store/record_ref.h"
#include "index-service/memory/core/core.h"

namespace remora::capture {

struct Turn {
  std::string key;
  bool from_user = false;
  std::string text;
  std::string time;  // Empty: now.
  bool pasted = false;
  std::string copied_from;  // A conversation that may hold it under another key.
};

struct Batch {
  std::string agent;
  std::string project;
  std::string conversation;
  std::string host;
  std::string title;
  std::vector<std::string> files;
  std::vector<Turn> turns;
  std::vector<std::string> retracted;  // Keys.
  std::string transcript;              // Unless empty, it gets `bookmark`.
  std::string bookmark;
  bool dry_run = false;
};

// What became of the turns.
struct Captured {
  int64_t added = 0;
  int64_t known = 0;
  int64_t forgotten = 0;
  int64_t boilerplate = 0;
  int64_t too_long = 0;
  int64_t candidates = 0;
  std::optional<RecordRef> digest;
};

// All or nothing. The turns can be found by their words at once, and their vectors are queued.
absl::StatusOr<Captured> Capture(memory::Core& core, const memory::Call& call, const Batch& batch);

absl::StatusOr<std::optional<std::string>> FindBookmark(memory::Core& core, const std::string& agent,
                                                        std::string_view transcript);

}  // namespace remora::capture
