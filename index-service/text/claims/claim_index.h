#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "index-service/text/claims/claim.h"

namespace remora::claims {

// Says which claims are worth comparing, at a cost that does not grow with their number.
class ClaimIndex {
 public:
  void Add(const Claim& claim, size_t number);

  // The numbers of a few claims that share the most words with `claim`, likeliest first.
  std::vector<size_t> Near(const Claim& claim) const;

 private:
  absl::flat_hash_map<std::string, std::vector<size_t>> numbers_;
};

}  // namespace remora::claims
