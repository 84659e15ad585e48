#include "index-service/memory/briefing/brief.h"

#include <algorithm>
#include <numeric>

#include "common/utf8.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/previews.h"
#include "index-service/text/token_estimate.h"

namespace remora::briefing {
namespace {

constexpr std::string_view kProseCut = "… (brief with a larger max_tokens has the rest)\n";
constexpr size_t kShortestProse = 40;
// An item that takes this much of the budget, and does not fit, does not hold up those after it.
constexpr double kLargeItem = 0.15;

std::string Heading(const Section& section) { return fmt::format("\n## {}\n", section.title); }

std::string Opening(const std::optional<std::string>& project) {
  return fmt::format("What Remora remembers from earlier conversations{}.\n",
                     project.value_or("").empty() ? "" : " in " + Inert(memory::Glimpse(*project, 100)));
}

std::string Closing(int64_t omitted, int64_t rules) {
  if (omitted == 0) return "";
  const std::string among = rules == 0 ? "" : fmt::format(", {} of them standing rules", rules);
  return fmt::format("\n{} more {} left out{}; recall finds them.\n", omitted,
                     omitted == 1 ? "item was" : "items were",
                     omitted == 1 && rules == 1 ? ", a standing rule" : among);
}

bool IsHeld(const Section::Item& item, const Held& held) {
  if (held.briefed && item.changed > *held.briefed) return false;
  return item.ref ? held.records.contains(*item.ref) : held.briefed.has_value();
}

// Fits text into a budget, which it measures from 0 to 1 by whichever of tokens and bytes runs out first.
class Packer {
 public:
  Packer(std::span<const Section> sections, Budget budget, std::string_view frame)
      : sections_(sections), budget_(budget), left_(1 - Cost(frame)), parts_(sections.size()) {}

  void Pack() {
    const double shares = std::transform_reduce(sections_.begin(), sections_.end(), 0.0, std::plus(),
                                                [](const Section& s) { return s.share; });
    const double whole = left_ / std::max(shares, 1.0);
    for (size_t i = 0; i < parts_.size(); ++i) Fill(i, sections_[i].share * whole);
    // A section gets its first item, even one larger than its share, before others get more than theirs.
    for (size_t i = 0; i < parts_.size(); ++i) {
      if (parts_[i].items.empty() && !sections_[i].prose && sections_[i].share > 0) Fill(i, 1, 1);
    }
    for (size_t i = 0; i < parts_.size(); ++i) Fill(i, 1);
  }

  // Returns whether anything was left out for being held.
  bool Write(const Held& held, std::string& body, Briefing& briefing) const {
    bool any_held = false;
    for (size_t i = 0; i < parts_.size(); ++i) {
      const Section& section = sections_[i];
      const int64_t omitted = std::ssize(section.items) - std::ssize(parts_[i].items) + section.unread;
      if (section.is_counted) briefing.omitted += omitted;
      if (section.standing) briefing.omitted_rules += omitted;
      std::string text;
      for (const size_t number : parts_[i].items) {
        const Section::Item& item = section.items[number];
        if (IsHeld(item, held)) {
          any_held = true;
          continue;
        }
        text += section.prose ? parts_[i].text : item.text;
        if (item.ref) briefing.refs.push_back(*item.ref);
      }
      if (!text.empty()) body += Heading(section) + text;
    }
    return any_held;
  }

 private:
  struct Part {
    std::string text;  // Of prose, as it was cut.
    std::set<size_t> items;
    double cost = 0;
  };

  double Cost(std::string_view text) const {
    return std::max(static_cast<double>(text::TypicalTokens(text)) / static_cast<double>(budget_.tokens),
                    static_cast<double>(text.size()) / static_cast<double>(budget_.bytes));
  }

  // Lets a part grow until it costs `allowance`, or has `most` items.
  void Fill(size_t index, double allowance, size_t most = SIZE_MAX) {
    const Section& section = sections_[index];
    Part& part = parts_[index];
    left_ += part.cost;
    allowance = std::min({allowance, left_, section.most});
    if (section.prose) part = FitProse(section, allowance);
    for (size_t number = 0; !section.prose && number < section.items.size() && part.items.size() < most;
         ++number) {
      if (part.items.contains(number)) continue;
      const double own = Cost(section.items[number].text);
      const double cost = part.cost + own + (part.items.empty() ? Cost(Heading(section)) : 0);
      if (cost <= allowance) {
        part.items.insert(number);
        part.cost = cost;
      } else if (own < kLargeItem) {
        break;
      }
    }
    left_ -= part.cost;
  }

  Part FitProse(const Section& section, double allowance) const {
    const std::string& whole = section.items.front().text;
    const auto part_of = [&](std::string text) {
      const double cost = Cost(Heading(section)) + Cost(text);
      return Part{.text = std::move(text), .items = {0}, .cost = cost};
    };
    if (Part part = part_of(whole); part.cost <= allowance) return part;
    Part fitting;
    for (size_t low = kShortestProse, high = utf8::Length(whole); low < high;) {
      const size_t middle = (low + high) / 2;
      Part part = part_of(fmt::format("{}{}", utf8::Prefix(whole, middle), kProseCut));
      if (part.cost > allowance) {
        high = middle;
      } else {
        fitting = std::move(part);
        low = middle + 1;
      }
    }
    return fitting;
  }

  const std::span<const Section> sections_;
  const Budget budget_;
  double left_;
  std::vector<Part> parts_;
};

}  // namespace

Briefing Compose(std::span<const Section> sections, const std::optional<std::string>& project, Budget budget,
                 const Held& held) {
  Briefing briefing;
  if (sections.empty()) return briefing;
  const std::string opening = Opening(project);
  constexpr int64_t kMany = 100'000;
  Packer packer(sections, budget, Enclose(opening + Closing(kMany, kMany)));
  packer.Pack();
  std::string body;
  const bool is_addition = packer.Write(held, body, briefing);
  if (is_addition && body.empty()) return briefing;
  briefing.text = Enclose(is_addition ? "What Remora has to add to its earlier briefing.\n" + body
                                      : opening + body + Closing(briefing.omitted, briefing.omitted_rules));
  briefing.tokens = text::TypicalTokens(briefing.text);
  return briefing;
}

absl::StatusOr<Briefing> Brief(memory::Core& core, const Audience& audience, Budget budget,
                               const Held& held) {
  RETURN_IF_ERROR(memory::RequireAgent(audience.agent));
  RETURN_IF_ERROR(memory::CheckProject(audience.project.value_or("")));
  ASSIGN_OR_RETURN(const std::vector<Section> sections, core.Read([&](storage::Connection& snapshot) {
    return GatherSections(core, snapshot, audience);
  }));
  return Compose(sections, audience.project, budget, held);
}

}  // namespace remora::briefing
