// What is quoted forms one fixed sequence, and an answer is a prefix of it. So a larger budget never loses
// anything that a smaller one gave.
#pragma once

#include <absl/functional/function_ref.h>

#include <span>
#include <vector>

#include "index-service/memory/reconstruct/evidence.h"
#include "index-service/memory/reconstruct/limits.h"

namespace remora::reconstruct {

// Gives an item a head in place of any that it has, or one more excerpt.
struct Step {
  size_t item = 0;
  bool is_head = false;
  Quoted quoted;
  int64_t spent = 0;  // Characters, by this step and all before it.
};

struct Sequence {
  std::vector<Step> steps;  // As many as the budget allows.
  bool cut = false;         // There were more.
};

using QuoterSource = absl::FunctionRef<absl::StatusOr<text::Quoter>(const Row&)>;

absl::StatusOr<Sequence> SequenceOf(std::span<const Draft> drafts, const Limits& limits,
                                    QuoterSource quoter_for);

// The items that `steps` give a head, in order.
std::vector<Item> Assemble(std::span<const Draft> drafts, std::span<const Step> steps);

}  // namespace remora::reconstruct
