#include "index-service/memory/sourced/pairing.h"

#include <algorithm>
#include <iterator>

#include "common/hash.h"
#include "index-service/memory/sourced/rows.h"
#include "index-service/text/terms.h"

namespace remora::sourced {
namespace {

constexpr double kMostlyAlike = 0.5;
// The writer's lock is held. Beyond this, only sections under the same heading are compared.
constexpr size_t kMostComparisons = 250'000;

struct Outline {
  uint64_t place = 0;
  std::vector<uint64_t> terms;  // Sorted.
};

Outline OutlineOf(const storage::Memory& section) {
  const Place place = PlaceOf(section);
  Outline outline{.place = StableHash(place.file + "\n" + place.heading)};
  std::vector<uint64_t>& terms = outline.terms;
  text::ForEachTerm(section.content, [&](const text::Term& term) { terms.push_back(StableHash(term.key)); });
  std::ranges::sort(terms);
  terms.erase(std::ranges::unique(terms).begin(), terms.end());
  return outline;
}

double Likeness(const Outline& one, const Outline& other) {
  std::vector<uint64_t> shared;
  std::ranges::set_intersection(one.terms, other.terms, std::back_inserter(shared));
  const size_t all = one.terms.size() + other.terms.size() - shared.size();
  return static_cast<double>(shared.size()) / static_cast<double>(std::max<size_t>(all, 1));
}

}  // namespace

std::vector<std::optional<size_t>> FindSuccessors(std::span<const storage::Memory> gone,
                                                  std::span<const storage::Memory> fresh) {
  std::vector<std::optional<size_t>> successors(gone.size());
  if (gone.empty()) return successors;
  std::vector<Outline> outlines;
  std::ranges::transform(fresh, std::back_inserter(outlines), OutlineOf);
  const bool compares_all = gone.size() * fresh.size() <= kMostComparisons;
  for (size_t old = 0; old < gone.size(); ++old) {
    const Outline own = OutlineOf(gone[old]);
    double best = 0;
    for (size_t i = 0; i < outlines.size(); ++i) {
      const bool in_place = outlines[i].place == own.place;
      if (!in_place && !compares_all) continue;
      const double score = Likeness(own, outlines[i]) + (in_place ? kMostlyAlike : 0);
      if (score < kMostlyAlike || score <= best) continue;
      best = score;
      successors[old] = i;
    }
  }
  return successors;
}

}  // namespace remora::sourced
