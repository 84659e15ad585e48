// Trains the statement classifier, and prints its cross-validated figures. scripts/train runs it.
#include <fmt/format.h>

#include <array>
#include <deque>
#include <filesystem>
#include <span>

#include "common/os/file.h"
#include "common/status.h"
#include "training/examples.h"
#include "training/regression.h"
#include "training/source.h"
#include "training/vectors.h"

namespace remora::training {
namespace {

namespace fs = std::filesystem;
namespace statements = text::statements;
using Examples = std::span<const Example>;
using Kind = text::Statement::Kind;

constexpr double kWordFreedom = 0.5;
constexpr double kKindFreedom = 1;
constexpr double kVectorFreedom = 1;
constexpr double kLeastWeight = 0.03;
constexpr double kLeastKindWeight = 0.12;
constexpr size_t kKinds = static_cast<size_t>(Kind::kFact) + 1;
// As the fold to leave out, this leaves out nothing.
constexpr size_t kNoFold = kFolds;

struct Model {
  std::string_view name;
  bool multilingual;
};
constexpr auto kModels = std::to_array<Model>({
    {"sentence-transformers/all-MiniLM-L6-v2", false},
    {"intfloat/e5-small-v2", false},
    {"sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", true},
});

class Tally {
 public:
  void Add(const Example& example, bool truth, bool found) {
    Counts& counts = example.english ? english_ : others_;
    counts.truths += truth ? 1 : 0;
    counts.finds += found ? 1 : 0;
    counts.hits += truth && found ? 1 : 0;
  }

  void Print(std::string_view title) const {
    fmt::print("{:60} {:9.2f} {:6.2f} {:12.2f} {:6.2f}\n", title, english_.hits / english_.finds,
               english_.hits / english_.truths, others_.hits / others_.finds, others_.hits / others_.truths);
  }

 private:
  struct Counts {
    double truths = 0;
    double finds = 0;
    double hits = 0;
  };
  Counts english_;
  Counts others_;
};

WordFit FitLasting(Examples examples, size_t left_out) {
  std::vector<WordSample> samples;
  for (const Example& example : examples) {
    if (example.fold != left_out) samples.push_back({&example.in_exchange, example.kind.has_value()});
  }
  return FitWords(samples, kWordFreedom, kLeastWeight);
}

WordFit FitObjection(Examples examples, size_t left_out) {
  std::vector<WordSample> samples;
  for (const Example& example : examples) {
    if (example.fold != left_out && example.objects) samples.push_back({&example.own, *example.objects});
  }
  return FitWords(samples, kWordFreedom, kLeastWeight * 2);
}

std::vector<WordFit> FitKinds(Examples examples, size_t left_out) {
  std::vector<WordFit> fits;
  for (size_t kind = 0; kind < kKinds; ++kind) {
    std::vector<WordSample> samples;
    for (const Example& example : examples) {
      if (example.fold != left_out && example.kind)
        samples.push_back({&example.own, example.kind == static_cast<Kind>(kind)});
    }
    fits.push_back(FitWords(samples, kKindFreedom, kLeastKindWeight));
  }
  return fits;
}

std::vector<statements::WordHead> HeadsOf(std::span<const WordFit> fits) {
  std::vector<statements::WordHead> heads;
  for (const WordFit& fit : fits) heads.push_back(fit.head());
  return heads;
}

// Prints the figures without a model. Returns each example's word score by weights that never saw it.
std::vector<float> ValidateWords(Examples examples) {
  std::vector<float> scores(examples.size());
  Tally lasting;
  Tally objections;
  Tally kinds;
  for (size_t fold = 0; fold < kFolds; ++fold) {
    const WordFit lasting_fit = FitLasting(examples, fold);
    const WordFit objection_fit = FitObjection(examples, fold);
    const std::vector<WordFit> kind_fits = FitKinds(examples, fold);
    for (size_t i = 0; i < examples.size(); ++i) {
      const Example& example = examples[i];
      if (example.fold != fold) continue;
      scores[i] = lasting_fit.head().Score(example.in_exchange);
      lasting.Add(example, example.kind.has_value(), scores[i] >= example.thresholds.by_words);
      if (example.objects) {
        objections.Add(example, *example.objects,
                       objection_fit.head().Score(example.own) >= statements::kLeastObjectionScore);
      }
      if (example.kind)
        kinds.Add(example, example.kind == static_cast<Kind>(BestOf(HeadsOf(kind_fits), example.own)), true);
    }
  }
  objections.Print("Objections");
  kinds.Print("Kinds (precision is the share that is right)");
  lasting.Print("Statements, without a model");
  return scores;
}

// Prints the figures with `model`. The fit learns from held-out word scores, as those in use will be.
absl::StatusOr<VectorFit> TrainVectors(Examples examples, std::span<const float> word_scores,
                                       const Model& model, const fs::path& models, const fs::path& cache) {
  std::vector<size_t> embedded;
  std::vector<std::string> texts;
  Tally tally;
  for (size_t i = 0; i < examples.size(); ++i) {
    if (examples[i].english || model.multilingual) {
      embedded.push_back(i);
      texts.push_back(examples[i].text);
    } else {
      tally.Add(examples[i], examples[i].kind.has_value(), word_scores[i] >= examples[i].thresholds.by_words);
    }
  }
  ASSIGN_OR_RETURN(const auto vectors, VectorsOf(texts, model.name, models, cache));
  const auto fit_without = [&](size_t left_out) {
    std::vector<VectorSample> samples;
    for (size_t row = 0; row < embedded.size(); ++row) {
      const size_t i = embedded[row];
      if (examples[i].fold != left_out)
        samples.push_back({word_scores[i], vectors[row], examples[i].kind.has_value()});
    }
    return FitVectors(samples, kVectorFreedom);
  };
  for (size_t fold = 0; fold < kFolds; ++fold) {
    const VectorFit fit = fit_without(fold);
    for (size_t row = 0; row < embedded.size(); ++row) {
      const size_t i = embedded[row];
      if (examples[i].fold != fold) continue;
      tally.Add(examples[i], examples[i].kind.has_value(),
                examples[i].thresholds.IsDoubtful(word_scores[i])
                    ? fit.head().Score(word_scores[i], vectors[row]) >= examples[i].thresholds.by_vector
                    : word_scores[i] >= examples[i].thresholds.by_words);
    }
  }
  tally.Print(model.name);
  return fit_without(kNoFold);
}

absl::Status Train(const fs::path& folder, const fs::path& models, const fs::path& cache,
                   const fs::path& output) {
  ASSIGN_OR_RETURN(const std::vector<Example> examples, ReadExamples(folder));
  fmt::print("{:60} {:>16} {:>19}\n{:60} precision recall    precision recall\n",
             fmt::format("{} sentences, {} folds", examples.size(), kFolds), "English", "Other languages",
             "");
  const std::vector<float> word_scores = ValidateWords(examples);
  std::deque<VectorFit> vector_fits;
  std::vector<statements::VectorHead> vector_heads;
  for (const Model& model : kModels) {
    ASSIGN_OR_RETURN(VectorFit fit, TrainVectors(examples, word_scores, model, models, cache));
    statements::VectorHead& head = vector_heads.emplace_back(vector_fits.emplace_back(std::move(fit)).head());
    head.model = model.name;
    head.multilingual = model.multilingual;
  }
  const WordFit lasting = FitLasting(examples, kNoFold);
  const WordFit objection = FitObjection(examples, kNoFold);
  const std::vector<WordFit> kinds = FitKinds(examples, kNoFold);
  ASSIGN_OR_RETURN(AtomicFile file, AtomicFile::Create(output));
  RETURN_IF_ERROR(file.Write(SourceOf({.lasting = lasting.head(),
                                       .objection = objection.head(),
                                       .kinds = HeadsOf(kinds),
                                       .vectors = vector_heads})));
  RETURN_IF_ERROR(file.Commit());
  std::error_code ignored;
  fs::permissions(output, fs::perms::group_read | fs::perms::others_read, fs::perm_options::add, ignored);
  return absl::OkStatus();
}

}  // namespace
}  // namespace remora::training

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if printing fails.
  if (argc != 5) {
    fmt::print(stderr, "usage: remora-train EXAMPLES MODELS CACHE WEIGHTS.cc\n");
    return 2;
  }
  const absl::Status status = remora::training::Train(argv[1], argv[2], argv[3], argv[4]);
  if (!status.ok()) fmt::print(stderr, "{}\n", std::string(status.message()));
  return status.ok() ? 0 : 1;
}
