// One item of a reconstruction: a group of related records, and the quotes from them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/store/record_ref.h"
#include "index-service/text/quoter.h"

namespace remora::reconstruct {

// What another record is to a claim.
struct Role {
  RecordRef ref;
  std::string name;

  friend bool operator==(const Role&, const Role&) = default;
};

// A record's part in an item.
struct Claim {
  RecordRef ref;
  std::string as_of;
  std::string why;   // What tied it to the others; empty if it stands alone.
  int64_t hops = 0;  // Above 0 if the walk found it.
  std::vector<Role> roles;
};

// Versions of one message that no timestamp puts in order.
struct Conflict {
  std::string msg_id;
  std::vector<RecordRef> refs;
};

struct Quoted {
  RecordRef ref;
  text::Quote quote;
  size_t whole_length = 0;
  size_t best_block = 0;
  size_t blocks = 0;
  std::string revision;  // Only if the quote cuts a statement.
};

struct Item {
  std::string_view tie;       // The strongest among its records; empty for one alone.
  std::vector<Claim> claims;  // Newest first.
  size_t claims_omitted = 0;
  std::vector<Conflict> conflicts;
  Quoted head;
  std::vector<Quoted> excerpts;  // Of the other claims, as far as the budget went.
};

}  // namespace remora::reconstruct
