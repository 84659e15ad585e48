#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace remora::health {

// Which of the `valid` checks a caller asks for. Asking for none means all.
struct Selection {
  std::vector<std::string> valid;
  std::vector<std::string> asked;

  bool Has(std::string_view name) const {
    return asked.empty() || std::ranges::find(asked, name) != asked.end();
  }

  std::vector<std::string> Unknown() const {
    std::vector<std::string> unknown = asked;
    std::erase_if(unknown,
                  [&](const std::string& name) { return std::ranges::find(valid, name) != valid.end(); });
    return unknown;
  }
};

}  // namespace remora::health
