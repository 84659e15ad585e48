#include "common/store/traits.h"
#include "common/utf8.h"

#include <absl/strings/match.h>

#include <algorithm>

namespace remora {
namespace {

template <typename Enum>
std::optional<Enum> Named(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

absl::Time OrNever(std::optional<absl::Time> time) { return time.value_or(absl::InfiniteFuture()); }

}  // namespace

std::optional<Tier> TierNamed(std::string_view name) { return Named<Tier>(kTierNames, name); }
std::optional<Currency> CurrencyNamed(std::string_view name) { return Named<Currency>(kCurrencyNames, name); }

Currency Validity::At(absl::Time now) const {
  if (retired) return Currency::kRetired;
  if (OrNever(superseded) <= now) return Currency::kSuperseded;
  if (std::min(OrNever(until), OrNever(expires)) <= now) return Currency::kExpired;
  return from > now ? Currency::kUpcoming : Currency::kCurrent;
}

bool Validity::HeldAt(absl::Time then, absl::Time time) const {
  const absl::Time end = std::min({OrNever(until), OrNever(expires), OrNever(superseded)});
  // A memory that was recorded after its end has no known start, so it counts as valid at any earlier time.
  const absl::Time start = from.value_or(end <= time ? absl::InfinitePast() : time);
  return start <= then && then < std::min(end, OrNever(retired));
}

bool Traits::about_user() const {
  return std::ranges::any_of(tags, [](const std::string& tag) { return tag.starts_with(kAboutTag); });
}

std::string QuotedWhen(std::string_view request) { return std::string("“").append(request).append("”"); }

std::string_view RequestIn(std::string_view when) {
  constexpr size_t kMark = std::string_view("“").size();
  const bool quoted =
      when.size() > 2 * kMark && when.starts_with("“") && when.find("”") == when.size() - kMark;
  return quoted ? when.substr(kMark, when.size() - 2 * kMark) : "";
}

std::vector<std::string_view> PhrasesOf(std::string_view when) {
  constexpr size_t kMostPhrases = 12;  // The last takes the rest.
  if (const std::string_view request = RequestIn(when); !request.empty()) return {request};
  std::vector<std::string_view> phrases;
  while (!when.empty()) {
    const size_t end = phrases.size() + 1 < kMostPhrases
                           ? std::min({when.find(';'), when.find("；"), when.size()})
                           : when.size();
    if (const std::string_view phrase = utf8::Trim(when.substr(0, end)); !phrase.empty())
      phrases.push_back(phrase);
    when.remove_prefix(end);
    when.remove_prefix(utf8::Prefix(when, 1).size());
  }
  return phrases;
}

bool HasTags(std::span<const std::string> tags, std::span<const std::string> wanted) {
  return std::ranges::all_of(wanted, [&](const std::string& one) {
    return std::ranges::any_of(tags,
                               [&](const std::string& tag) { return absl::EqualsIgnoreCase(tag, one); });
  });
}

}  // namespace remora
