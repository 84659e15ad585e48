#include "index-service/text/secrets/scanner.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <array>
#include <deque>
#include <numeric>

#include "index-service/text/secrets/matching.h"
#include "index-service/text/secrets/secret_rules.h"

namespace remora::text {
namespace {

class Scanner {
 public:
  Scanner() : any_(Options(), RE2::UNANCHORED) {
    // Where two rules find the same secret, the earlier one names it.
    for (const auto group : {VendorRules, FormatRules, CommandRules, NameRules, ProseRules, TableRules}) {
      for (SecretRule& rule : group()) {
        patterns_.emplace_back(rule.pattern, Options());
        any_.Add(rule.pattern, nullptr);
        rules_.push_back(std::move(rule));
      }
    }
    any_.Compile();
  }

  std::vector<Secret> Find(std::string_view text) const {
    std::vector<int> rules;
    RE2::Set::ErrorInfo error{};
    if (!any_.Match({text.data(), text.size()}, &rules, &error) && error.kind != RE2::Set::kNoError) {
      rules.resize(rules_.size());
      std::iota(rules.begin(), rules.end(), 0);
    }
    std::ranges::sort(rules);
    std::vector<Secret> secrets;
    for (const int rule : rules) Apply(static_cast<size_t>(rule), text, secrets);
    std::ranges::stable_sort(secrets, {}, [](const Secret& secret) { return secret.text.data(); });
    return secrets;
  }

 private:
  static RE2::Options Options() {
    RE2::Options options(kBytes);
    options.set_log_errors(false);
    return options;
  }

  void Apply(size_t rule, std::string_view text, std::vector<Secret>& secrets) const {
    const RE2& pattern = patterns_[rule];
    const int group_count = pattern.NumberOfCapturingGroups();
    std::array<re2::StringPiece, 2> groups;
    const re2::StringPiece& group = groups[group_count];
    size_t position = 0;
    while (pattern.Match({text.data(), text.size()}, position, text.size(), RE2::UNANCHORED, groups.data(),
                         group_count + 1)) {
      const auto start = static_cast<size_t>(group.data() - text.data());
      position = start + group.size();
      const size_t known = secrets.size();
      rules_[rule].find({.before = text.substr(0, start),
                         .group = text.substr(start, group.size()),
                         .after = text.substr(position)},
                        secrets);
      if (secrets.size() == known) continue;
      std::string_view& last = secrets.back().text;
      const auto begin = static_cast<size_t>(last.data() - text.data());
      size_t end = begin + last.size();
      if (end >= position + kLongestValue) {  // The rule may have read only its start.
        while (end < text.size() && (absl::ascii_isalnum(text[end]) || IsOneOf(text[end], "+/=_.-"))) ++end;
      }
      last = text.substr(begin, end - begin);
      position = std::max(position, end);
    }
  }

  std::vector<SecretRule> rules_;
  RE2::Set any_;  // Says in one pass which rules are worth trying.
  std::deque<RE2> patterns_;
};

}  // namespace

std::vector<Secret> FindSecrets(std::string_view text) {
  static const Scanner& scanner = *new Scanner;
  return scanner.Find(text);
}

bool Redact(std::span<const Secret> secrets, std::string& text, SecretCounts& counts) {
  if (secrets.empty()) return false;
  std::string kept;
  size_t position = 0;
  for (const Secret& secret : secrets) {
    const auto begin = static_cast<size_t>(secret.text.data() - text.data());
    if (begin >= position) {
      kept.append(text, position, begin - position).append(kRedacted);
      ++counts[std::string(secret.kind)];
    }
    position = std::max(position, begin + secret.text.size());
  }
  text = std::move(kept.append(text, position));
  return true;
}

}  // namespace remora::text
