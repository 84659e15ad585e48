#include "embed-client/local_embedder.h"

#include <utility>

#include "common/status.h"
#include "embed-client/local_model.h"

namespace remora::embed {
namespace {

class LocalEmbedder final : public Backend {
 public:
  LocalEmbedder(ModelSource source, absl::Duration first_pause) : model_(std::move(source), first_pause) {}

  absl::StatusOr<Embeddings> Embed(std::span<const std::string> texts, Purpose purpose,
                                   absl::Time deadline) override {
    ASSIGN_OR_RETURN(const std::shared_ptr<LoadedModel> model, model_.Await(deadline));
    const std::string& prompt = purpose == Purpose::kQuery ? model->prompts.query : model->prompts.document;
    std::vector<Tokens> sequences;
    sequences.reserve(texts.size());
    for (const std::string& text : texts) {
      sequences.push_back(model->tokenizer->Tokenize(prompt + text, model->encoder.max_tokens()));
    }
    ASSIGN_OR_RETURN(std::vector<Vector> vectors,
                     model_.Run(*model, std::move(sequences), purpose, deadline));
    return Embeddings{.vectors = std::move(vectors), .model = model->identity};
  }

  EmbedderState state() const override { return model_.state(); }
  std::shared_ptr<const ModelIdentity> model() const override { return model_.identity(); }
  void NoteQuery() override { model_.NoteQuery(); }
  void Stop() override { model_.Stop(); }

 private:
  LocalModel model_;
};

}  // namespace

std::unique_ptr<Backend> MakeLocalEmbedder(ModelSource source, absl::Duration first_pause) {
  return std::make_unique<LocalEmbedder>(std::move(source), first_pause);
}

}  // namespace remora::embed
