#include "index-service/text/secrets/secrets.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <array>
#include <deque>
#include <numeric>
#include <span>
#include <vector>

#include "index-service/text/patterns.h"
#include "index-service/text/secrets/private_spans.h"
#include "index-service/text/secrets/secret_heuristics.h"
#include "index-service/text/secrets/secret_rules.h"

namespace remora::text {
namespace {

struct Secret {
  size_t begin = 0;
  size_t end = 0;
  std::string_view kind;
};

class Scanner {
 public:
  Scanner() : any_(Options(), RE2::UNANCHORED) {
    for (const SecretRule& rule : rules_) {
      patterns_.emplace_back(rule.pattern, Options());
      any_.Add(rule.pattern, nullptr);
    }
    any_.Compile();
  }

  // In order of their starts. They may overlap.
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
    std::ranges::stable_sort(secrets, {}, &Secret::begin);
    return secrets;
  }

 private:
  static RE2::Options Options() {
    RE2::Options options(kBytes);
    options.set_log_errors(false);
    return options;
  }

  void Apply(size_t rule, std::string_view text, std::vector<Secret>& secrets) const {
    std::array<re2::StringPiece, 2> groups;
    size_t position = 0;
    while (patterns_[rule].Match({text.data(), text.size()}, position, text.size(), RE2::UNANCHORED,
                                 groups.data(), groups.size())) {
      const auto start = static_cast<size_t>(groups[1].data() - text.data());
      position = start + groups[1].size();
      const std::string_view secret = rules_[rule].find({.before = text.substr(0, start),
                                                         .group = text.substr(start, groups[1].size()),
                                                         .after = text.substr(position)});
      if (secret.empty()) continue;
      const auto begin = static_cast<size_t>(secret.data() - text.data());
      size_t end = begin + secret.size();
      if (end >= position + kLongestValue) {
        while (end < text.size() && (absl::ascii_isalnum(text[end]) || IsOneOf(text[end], "+/=_.-"))) ++end;
      }
      secrets.push_back({.begin = begin, .end = end, .kind = rules_[rule].kind});
      position = std::max(position, end);
    }
  }

  const std::span<const SecretRule> rules_ = SecretRules();
  RE2::Set any_;  // Says in one pass which rules are worth trying.
  std::deque<RE2> patterns_;
};

// Returns whether there was anything to redact.
bool Redact(std::string& text, SecretCounts& counts) {
  static const Scanner& scanner = *new Scanner;
  const std::vector<Secret> secrets = scanner.Find(text);
  if (secrets.empty()) return false;
  std::string kept;
  size_t position = 0;
  for (const Secret& secret : secrets) {
    if (secret.begin >= position) {
      kept.append(text, position, secret.begin - position).append(kRedacted);
      ++counts[std::string(secret.kind)];
    }
    position = std::max(position, secret.end);
  }
  text = std::move(kept.append(text, position));
  return true;
}

}  // namespace

void RemoveSecrets(std::string& text, SecretCounts& counts) {
  RemovePrivateSpans(text, counts);
  // A secret that touches another may only be recognised once that one has gone.
  constexpr int kMostPasses = 4;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    if (!Redact(text, counts)) break;
  }
}

bool NamesSecret(std::string_view name) { return ClassifyName(name) >= NameKind::kKey; }

}  // namespace remora::text
