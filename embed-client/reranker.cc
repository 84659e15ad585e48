#include "embed-client/reranker.h"

#include <algorithm>
#include <utility>

#include "common/status.h"
#include "embed-client/hub.h"
#include "embed-client/local_model.h"
#include "embed-client/refusal.h"

namespace remora::embed {
namespace {

class RefusingReranker final : public Refusing<Reranker> {
 public:
  using Refusing::Refusing;

  absl::StatusOr<std::vector<float>> Score(std::string_view /*query*/, std::span<const std::string> /*texts*/,
                                           absl::Time /*deadline*/) override {
    return Refuse();
  }
};

class LocalReranker final : public Reranker {
 public:
  explicit LocalReranker(ModelSource source) : model_(std::move(source)) {}

  absl::StatusOr<std::vector<float>> Score(std::string_view query, std::span<const std::string> texts,
                                           absl::Time deadline) override {
    ASSIGN_OR_RETURN(const std::shared_ptr<LoadedModel> model, model_.Await(deadline));
    const size_t limit = std::min(kMaxPairTokens, model->encoder.max_tokens());
    const Tokens question = model->tokenizer->Tokenize(query, std::min(kMaxQueryTokens, limit / 2));
    std::vector<Tokens> pairs;
    pairs.reserve(texts.size());
    for (const std::string& text : texts) pairs.push_back(model->tokenizer->Pair(question, text, limit));
    ASSIGN_OR_RETURN(const std::vector<Vector> outputs,
                     model_.Run(*model, std::move(pairs), Purpose::kQuery, deadline));
    std::vector<float> logits(outputs.size());
    std::ranges::transform(outputs, logits.begin(), [](const Vector& output) { return output.front(); });
    return logits;
  }

  EmbedderState state() const override { return model_.state(); }
  void Stop() override { model_.Stop(); }

 private:
  LocalModel model_;
};

}  // namespace

std::unique_ptr<Reranker> MakeReranker(const EmbedderOptions& options) {
  if (options.rerank_model.empty()) {
    return std::make_unique<RefusingReranker>(Refusal::Off("reranking is off (REMORA_RERANK_MODEL is none)"));
  }
  absl::StatusOr<ModelSource> source = LocateModel(options, ModelRole::kReranker);
  if (source.ok()) return std::make_unique<LocalReranker>(*std::move(source));
  return std::make_unique<RefusingReranker>(Refusal::Failing(options.rerank_model, source.status()));
}

}  // namespace remora::embed
