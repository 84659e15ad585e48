#include "common/store/traits.h"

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

bool HasTags(std::span<const std::string> tags, std::span<const std::string> wanted) {
  return std::ranges::all_of(wanted, [&](const std::string& one) {
    return std::ranges::any_of(tags,
                               [&](const std::string& tag) { return absl::EqualsIgnoreCase(tag, one); });
  });
}

}  // namespace remora
