#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/health/facts.h"

namespace remora::health {

enum class Severity : uint8_t {
  kInfo,      // An observation.
  kWarn,      // Stored facts disagree, or recall is worse than it should be.
  kCritical,  // Reads or writes cannot be trusted.
};

constexpr const char* NameOf(Severity severity) {
  return std::array{"info", "warn", "critical"}.at(static_cast<size_t>(severity));
}

// One thing that a check found. A check may leave out whatever is the same as its own name or severity.
struct Issue {
  std::string type;
  Facts facts;
  std::optional<int64_t> repairable;  // How many rows or objects a repair changes. None: there is no repair.
  std::string hint;
  std::optional<Severity> severity;
  std::string finding_kind;  // Issues of one kind have one severity.
  std::string object_kind;   // Of a schema object.
  std::string check;

  bool needs_review() const { return repairable == 0; }
  // A warning that has no repair would leave the store degraded permanently.
  Severity effective_severity() const {
    return severity == Severity::kWarn && needs_review() ? Severity::kInfo : *severity;
  }
};

using Issues = std::vector<Issue>;

}  // namespace remora::health
