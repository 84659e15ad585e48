#include "common/settings/model_catalogue.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "common/os/file.h"

namespace remora {

namespace fs = std::filesystem;

std::span<const CatalogueModel> ModelCatalogue() {
  static const auto* const models = new std::vector<CatalogueModel>{
      {.name = "sentence-transformers/all-MiniLM-L6-v2",
       .languages = "English",
       .description = "The default: small and fast.",
       .min_similarity = 0.3F,
       .revision = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
       .files =
           {
               {"config.json", 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
               {"modules.json", 349, "84e40c8e006c9b1d6c122e02cba9b02458120b5fb0c87b746c41e0207cf642cf"},
               {"sentence_bert_config.json", 53,
                "fc1993fde0a95c24ec6c022539d41cf6e2f7c9721e5415d6fb6897472a9cd4b7"},
               {"tokenizer_config.json", 350,
                "acb92769e8195aabd29b7b2137a9e6d6e25c476a4f15aa4355c233426c61576b"},
               {"1_Pooling/config.json", 190,
                "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"},
               {"vocab.txt", 231'508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
               {"model.safetensors", 90'868'376,
                "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
           }},
      {.name = "intfloat/e5-small-v2",
       .languages = "English",
       .description = "Trained to match questions with passages; half as fast.",
       .min_similarity = 0.8F,
       .prompts = Prompts{.query = "query: ", .document = "passage: "},
       .revision = "ffb93f3bd4047442299a41ebb6fa998a38507c52",
       .files =
           {
               {"config.json", 615, "5dfb0363cd0243be179c03bcaafd1542d0fbb95e8cbcf575fff3e229342adc2f"},
               {"modules.json", 387, "c6e29747481e8b5dd2b58401966aeac910de39092f90cda9a704b1545f902b04"},
               {"sentence_bert_config.json", 57,
                "948201d8329907aae938fa62f9ceeed53f5694dacc2b87b9f3b78b37ee986529"},
               {"tokenizer_config.json", 314,
                "ae83fa6ca0333117ff12606020af925d648667ef70d92ff7f27d781ba0ca4544"},
               {"1_Pooling/config.json", 200,
                "987f7a67a38fa564c849bb5d277c52ab9088a84368fc0be31a354125aebb12a0"},
               {"vocab.txt", 231'508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
               {"model.safetensors", 133'466'304,
                "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1"},
           }},
      {.name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
       .languages = "50 languages",
       .description = "Matches meaning across languages; half as fast.",
       .min_similarity = 0.3F,
       .revision = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
       .files =
           {
               {"config.json", 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"},
               {"modules.json", 229, "8f4b264b80206c830bebbdcae377e137925650a433b689343a63bdc9b3145460"},
               {"sentence_bert_config.json", 53,
                "70f4448f31320443fe3557cacea5abf2dcc4915dda8c80646bec9f3bb0aa5a1f"},
               {"tokenizer_config.json", 526,
                "5036ea374ffedd706e3bef33e2e0d6953cb868ef8a490e76e32ba0faa37a6b9b"},
               {"1_Pooling/config.json", 190,
                "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"},
               {"sentencepiece.bpe.model", 5'069'051,
                "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"},
               {"model.safetensors", 470'641'600,
                "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"},
           }},
      {.name = "cross-encoder/ms-marco-MiniLM-L6-v2",
       .role = ModelRole::kReranker,
       .languages = "English",
       .description = "Reorders the leading results of a deep recall.",
       .revision = "233902d25c440f23af6f7d6e94d2946bac0bee0a",
       .files =
           {
               {"config.json", 794, "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc"},
               {"tokenizer_config.json", 1'330,
                "a5c2e5a7b1a29a0702cd28c08a399b5ecc110c263009d17f7e3b415f25905fd8"},
               {"vocab.txt", 231'508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
               {"model.safetensors", 90'870'598,
                "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"},
           }},
  };
  return *models;
}

const CatalogueModel* FindModel(std::string_view name) {
  for (const CatalogueModel& model : ModelCatalogue()) {
    if (name == model.name || name == model.name.substr(model.name.find('/') + 1)) return &model;
  }
  return nullptr;
}

const CatalogueModel* RecogniseModel(const std::string& name) {
  if (!fs::path(name).is_absolute()) return FindModel(name);
  for (const CatalogueModel& model : ModelCatalogue()) {
    if (AreInPlace(model.files, name)) return &model;
  }
  return nullptr;
}

std::string ModelNames(ModelRole role) {
  std::vector<std::string> names;
  for (const CatalogueModel& model : ModelCatalogue()) {
    if (model.role == role) names.push_back(model.name);
  }
  return absl::StrJoin(names, ", ");
}

fs::path FolderOf(const CatalogueModel& model, const fs::path& models_folder) {
  return models_folder / absl::StrReplaceAll(model.name, {{"/", "--"}});
}

int64_t TotalBytes(std::span<const PinnedFile> files) {
  int64_t bytes = 0;
  for (const PinnedFile& file : files) bytes += file.size;
  return bytes;
}

fs::path DraftOf(const PinnedFile& file, const fs::path& folder) { return folder / (file.path + ".part"); }

int64_t BytesOnDisk(std::span<const PinnedFile> files, const fs::path& folder) {
  int64_t bytes = 0;
  for (const PinnedFile& file : files) {
    bytes += std::min(file.size, SizeOnDisk(folder / file.path) + SizeOnDisk(DraftOf(file, folder)));
  }
  return bytes;
}

bool AreInPlace(std::span<const PinnedFile> files, const fs::path& folder) {
  return std::ranges::all_of(
      files, [&](const PinnedFile& file) { return SizeOnDisk(folder / file.path) == file.size; });
}

}  // namespace remora
