// What a memory carries besides its text: what it is, when it holds, and where it came from.
#pragma once

#include <absl/time/time.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace remora {

inline constexpr std::array<std::string_view, 7> kMemoryKinds = {
    "fact", "preference", "rule", "decision", "warning", "thread", "relationship"};

// Starts the tags of what is known about the user: "about:role", "about:stack" and "about:preference".
inline constexpr std::string_view kAboutTag = "about:";

// The numbers are stored.
enum class Tier : uint8_t {
  kCurated = 0,    // Stored on purpose.
  kCandidate = 1,  // A sentence from a turn that may be worth curating.
  kTurn = 2,       // Captured from a conversation.
};
inline constexpr std::array<std::string_view, 3> kTierNames = {"curated", "candidate", "turn"};

enum class Currency : uint8_t { kCurrent, kUpcoming, kSuperseded, kExpired, kRetired };
inline constexpr std::array<std::string_view, 5> kCurrencyNames = {"current", "upcoming", "superseded",
                                                                   "expired", "retired"};

constexpr std::string_view NameOf(Tier tier) { return kTierNames[static_cast<size_t>(tier)]; }
constexpr std::string_view NameOf(Currency currency) { return kCurrencyNames[static_cast<size_t>(currency)]; }
std::optional<Tier> TierNamed(std::string_view name);
std::optional<Currency> CurrencyNamed(std::string_view name);

// The period in which a memory is valid. Each end time is exclusive.
struct Validity {
  std::optional<absl::Time> from;
  std::optional<absl::Time> until;       // It stops being true.
  std::optional<absl::Time> expires;     // It stops mattering.
  std::optional<absl::Time> superseded;  // Its successor becomes valid.
  std::optional<absl::Time> retired;     // Upkeep or its owner took it out of use.
  int64_t successor = 0;                 // A memory's id. 0 also if the successor has been erased.

  Currency At(absl::Time now) const;

  // Whether a memory with the timestamp `time` was valid at `then`.
  bool HeldAt(absl::Time then, absl::Time time) const;

  friend bool operator==(const Validity&, const Validity&) = default;
};

// What has become of a memory's files since it was written or last confirmed. The numbers are stored.
enum class Drift : uint8_t { kNone = 0, kGone = 1, kRewritten = 2 };
inline constexpr std::array<std::string_view, 3> kDriftNames = {"", "gone", "rewritten"};

struct Traits {
  std::string kind;  // One of kMemoryKinds, or empty.
  std::vector<std::string> tags;
  std::vector<std::string> files;
  std::string
      when;  // The tasks in which it matters, as phrases between semicolons. Empty: a rule always holds.
  bool pinned = false;
  bool resolved = false;  // Of a thread.
  bool guard = false;     // The editor is to ask before an action that it names.
  Drift drift = Drift::kNone;
  Tier tier = Tier::kCurated;
  Validity validity;
  // When it was last stored again; of a candidate, when the user agreed with it.
  std::optional<absl::Time> confirmed;

  // Curated, and neither superseded nor retired.
  bool live() const { return tier == Tier::kCurated && !validity.superseded && !validity.retired; }
  bool about_user() const;

  friend bool operator==(const Traits&, const Traits&) = default;
};

inline constexpr size_t kLongestWhen = 500;  // In characters.

// The `when` of a sentence that the service learnt: the request that led to it, in quotation marks.
std::string QuotedWhen(std::string_view request);
// What such a `when` quotes; empty for any other.
std::string_view RequestIn(std::string_view when);
// Views into `when`, of which each is matched by itself. A quoted request is one phrase.
std::vector<std::string_view> PhrasesOf(std::string_view when);

// Whether `tags` has every one of `wanted`, ignoring ASCII case.
bool HasTags(std::span<const std::string> tags, std::span<const std::string> wanted);

// Where a text came from. The service records it; no argument sets it.
struct Provenance {
  std::optional<absl::Time> at;  // Unset if nothing was recorded, as for CPersona's rows.
  std::string client;
  std::string host;
  std::string conversation;
};

}  // namespace remora
