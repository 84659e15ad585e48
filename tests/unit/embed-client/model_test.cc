// Model folders, their weights, and the encoder against its slow twin.
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <limits>
#include <random>

#include "embed-client/encoder/model_folder.h"
#include "embed-client/encoder/safetensors.h"
#include "embed-client/encoder/word_table.h"
#include "tests/support/status_checks.h"
#include "tests/support/temp_folder.h"
#include "tests/unit/embed-client/tiny_model.h"

namespace remora::embed {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::Pointwise;
using namespace std::string_view_literals;

class SafetensorsTest : public ::testing::Test {
 protected:
  absl::StatusOr<std::vector<float>> ReadFrom(std::string_view content, const Safetensors::Shape& shape) {
    ASSIGN_OR_RETURN(Safetensors file, Safetensors::Open(folder.Write("weights", content)));
    return file.Read("t", shape);
  }

  absl::StatusOr<std::vector<float>> Read(std::string_view type, std::string_view shape,
                                          std::string_view offsets, std::string_view data,
                                          const Safetensors::Shape& wanted = {2}) {
    const std::string header =
        fmt::format(R"({{"t": {{"dtype": "{}", "shape": {}, "data_offsets": {}}}}})", type, shape, offsets);
    return ReadFrom(SafetensorsFile(header, data), wanted);
  }

  testing::TempFolder folder;
};

TEST_F(SafetensorsTest, ReadsEachFloatType) {
  EXPECT_THAT(Read("F32", "[2]", "[1, 9]", "x\0\0\x80\x3F\0\0\x20\xC0"sv).value(), ElementsAre(1, -2.5));
  EXPECT_THAT(Read("BF16", "[2]", "[0, 4]", "\x80\x3F\x20\xC0").value(), ElementsAre(1, -2.5));
  EXPECT_THAT(Read("F16", "[5]", "[0, 10]", "\0\x3C\0\xC1\x01\0\xFF\x7B\0\x7C"sv, {5}).value(),
              ElementsAre(1, -2.5, 0x1p-24, 65504, std::numeric_limits<float>::infinity()));
}

TEST_F(SafetensorsTest, RefusesTensorsThatDoNotAddUp) {
  const std::string_view data = "12345678";
  EXPECT_ERROR(Read("F32", "[2]", "[4, 12]", data), kInvalidArgument, "outside the file");
  EXPECT_ERROR(Read("F32", "[2]", "[8, 0]", data), kInvalidArgument, "outside the file");
  EXPECT_ERROR(Read("F32", "[2]", "[-8, 0]", data), kInvalidArgument, "malformed");
  EXPECT_ERROR(Read("F32", "[2]", "[0]", data), kInvalidArgument, "malformed");
  EXPECT_ERROR(Read("F32", "2", "[0, 8]", data), kInvalidArgument, "malformed");
  EXPECT_ERROR(Read("F32", "[2]", "[0, 4]", data), kInvalidArgument, "do not fit");
  EXPECT_ERROR(Read("F32", "[1, 2]", "[0, 8]", data), kInvalidArgument, "[1, 2] instead of [2]");
  EXPECT_ERROR(Read("I32", "[2]", "[0, 8]", data), kInvalidArgument, "type I32");
  // Times four bytes, this wraps round to eight.
  EXPECT_ERROR(Read("F32", "[4611686018427387906]", "[0, 8]", data, {4611686018427387906}), kInvalidArgument,
               "do not fit");
}

TEST_F(SafetensorsTest, RefusesOtherFiles) {
  EXPECT_ERROR(ReadFrom("version 1 of a pointer to the real file", {1}), kInvalidArgument,
               "not a safetensors file");
  EXPECT_ERROR(ReadFrom(std::string(16, '\xFF'), {1}), kInvalidArgument, "not a safetensors file");
  EXPECT_ERROR(ReadFrom(SafetensorsFile("[]", ""), {1}), kInvalidArgument, "not a JSON object");
  EXPECT_ERROR(ReadFrom(SafetensorsFile(R"({"t": 3})", ""), {1}), kInvalidArgument, "malformed");
  EXPECT_ERROR(ReadFrom(SafetensorsFile("{}", ""), {1}), kInvalidArgument, "no tensor t");
}

TEST_F(SafetensorsTest, RefusesAFileCutAtAnyLength) {
  const std::string whole =
      SafetensorsFile(R"({"t": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]}})", "12345678");
  ASSERT_OK(ReadFrom(whole, {2}));
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_ERROR(ReadFrom(whole.substr(0, size), {2}), kInvalidArgument, "cut short") << size;
  }
}

class ModelTest : public ::testing::Test {
 protected:
  absl::StatusOr<ModelFolder> ReadFolder() {
    std::filesystem::remove_all(folder.path());
    for (const auto& [path, content] : files) folder.Write(path, content);
    return ReadModelFolder(folder.path());
  }

  absl::StatusOr<std::vector<Vector>> Encode(const std::vector<Tokens>& batch) {
    ASSIGN_OR_RETURN(const ModelFolder read, ReadFolder());
    RETURN_IF_ERROR(MakeTokenizer(read.tokenizer).status());
    ASSIGN_OR_RETURN(const Encoder encoder, Encoder::Load(read.encoder, read.weights));
    return encoder.Encode(batch, [] {});
  }

  // What comes of the model with one edit to one file.
  absl::Status With(const std::string& path, const std::string& from, const std::string& to) {
    files = model.Files();
    EXPECT_EQ(absl::StrReplaceAll({{from, to}}, &files[path]), 1) << from;
    return Encode({sample}).status();
  }

  const TinyModel model;
  const Tokens sample = {2, 7, 40, 9, 3};
  std::map<std::string, std::string> files = model.Files();
  testing::TempFolder folder;
};

TEST_F(ModelTest, BatchesOfEveryShapeMatchTheSlowEncoder) {
  std::mt19937 random(7);
  std::vector<Tokens> sequences;
  std::vector<Vector> expected;
  for (const size_t length : {1, 2, 3, 4, 5, 15, 16, 17, 31, 33, 47, 64, 97, 129, 150}) {
    Tokens& tokens = sequences.emplace_back(length);
    for (int32_t& token : tokens) token = static_cast<int32_t>(random() % TinyModel::kVocabularySize);
    expected.push_back(model.Encode(tokens));
  }
  ASSERT_OK_AND_ASSIGN(const ModelFolder read, ReadFolder());
  ASSERT_OK_AND_ASSIGN(const Encoder encoder, Encoder::Load(read.encoder, read.weights));
  for (size_t first = 0; first < sequences.size(); ++first) {
    for (size_t count = 1; first + count <= sequences.size(); ++count) {
      ASSERT_OK_AND_ASSIGN(const auto vectors,
                           encoder.Encode(std::span(sequences).subspan(first, count), [] {}));
      for (size_t i = 0; i < count; ++i)
        ASSERT_THAT(vectors.at(i), Pointwise(FloatNear(1e-5), expected[first + i]));
    }
  }
}

TEST_F(ModelTest, PoolsAsTheFolderSays) {
  for (const char* settings : {R"({"pooling_mode_cls_token": true})", R"({"pooling_mode": "cls"})"}) {
    files["1_Pooling/config.json"] = settings;
    ASSERT_OK_AND_ASSIGN(const auto vectors, Encode({{2, 3}, sample}));
    EXPECT_THAT(vectors[1], Pointwise(FloatNear(1e-5), model.Encode(sample, Pooling::kFirstToken)));
  }
}

TEST_F(ModelTest, APlainBertIsMeanPooledUpToItsPositions) {
  files = model.Files("bert.");
  for (const char* path : {"modules.json", "sentence_bert_config.json", "1_Pooling/config.json"})
    files.erase(path);
  files["tokenizer_config.json"] = R"({"model_max_length": 1e30, "cls_token": {"content": "[CLS]"}})";
  ASSERT_OK_AND_ASSIGN(const auto vectors, Encode({sample}));
  EXPECT_THAT(vectors[0], Pointwise(FloatNear(1e-5), model.Encode(sample)));
  EXPECT_EQ(ReadFolder().value().encoder.max_tokens, 160);
}

TEST_F(ModelTest, TokenizesAsTheFolderSays) {
  files.erase("vocab.txt");
  files["tokenizer.json"] = R"({"model": {"type": "WordPiece",
      "vocab": {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "É": 3, "e": 4, "日本": 5}}})";
  files["tokenizer_config.json"] = R"({"do_lower_case": false, "tokenize_chinese_chars": false})";
  files["sentence_bert_config.json"] = R"({"max_seq_length": 5})";
  ASSERT_OK_AND_ASSIGN(const ModelFolder read, ReadFolder());
  ASSERT_OK_AND_ASSIGN(const auto tokenizer, MakeTokenizer(read.tokenizer));
  EXPECT_THAT(tokenizer->Tokenize("É 日本 \xFF"
                                  "e\xC3 e",
                                  read.encoder.max_tokens),
              ElementsAre(1, 3, 5, 4, 2));
}

TEST_F(ModelTest, TakesItsPromptsFromTheFolder) {
  const auto prompts_of = [&](const char* settings) {
    files["config_sentence_transformers.json"] = settings;
    const Prompts prompts = ReadFolder().value().prompts;
    return prompts.query + "|" + prompts.document;
  };
  EXPECT_EQ(prompts_of("{}"), "|");
  EXPECT_EQ(prompts_of(R"({"prompts": {"all": "a: "}, "default_prompt_name": "all"})"), "a: |a: ");
  EXPECT_EQ(prompts_of(R"({"prompts": {"query": "q: ", "passage": "p: "}, "default_prompt_name": null})"),
            "q: |p: ");
  files["1_Pooling/config.json"] = R"({"pooling_mode": "mean", "include_prompt": false})";
  EXPECT_ERROR(ReadFolder(), kInvalidArgument, "include_prompt");
}

TEST_F(ModelTest, AWordTableOnDiskGivesTheSameRowsUntilItIsOverwritten) {
  ASSERT_OK_AND_ASSIGN(const ModelFolder read, ReadFolder());
  const auto open = [&](size_t resident_bytes) {
    return WordTable::Open(read.weights, "embeddings.word_embeddings.weight", read.encoder.vocabulary_size,
                           read.encoder.width, resident_bytes)
        .value();
  };
  const WordTable on_disk = open(0);
  const std::vector<size_t> ids = {56, 0, 7, 7};
  std::vector<float> expected(ids.size() * read.encoder.width);
  std::vector<float> rows(expected.size());
  ASSERT_OK(open(WordTable::kMaxResidentBytes).Read(ids, expected));
  ASSERT_OK(on_disk.Read(ids, rows));
  EXPECT_EQ(rows, expected);
  std::filesystem::last_write_time(read.weights,
                                   std::filesystem::last_write_time(read.weights) + std::chrono::hours(1));
  EXPECT_ERROR(on_disk.Read(ids, rows), kUnavailable, "has changed");
}

TEST_F(ModelTest, RefusesADamagedSentencePieceModel) {
  files["tokenizer_config.json"] = R"({"tokenizer_class": "XLMRobertaTokenizer"})";
  files["sentencepiece.bpe.model"] = "not a model";
  EXPECT_ERROR(Encode({sample}), kInvalidArgument, "not a SentencePiece model");
}

TEST_F(ModelTest, RefusesModelsThatItWouldGetWrong) {
  EXPECT_ERROR(With("config.json", "\"bert\"", "\"mpnet\""), kInvalidArgument, "model_type is \"mpnet\"");
  EXPECT_ERROR(With("config.json", "gelu", "relu"), kInvalidArgument, "hidden_act");
  EXPECT_ERROR(With("config.json", "{", R"({"position_embedding_type": "alibi",)"), kInvalidArgument,
               "alibi");
  EXPECT_ERROR(With("tokenizer_config.json", "Bert", "XLMRoberta"), kInvalidArgument, "WordPiece");
  EXPECT_ERROR(With("modules.json", "models.Transformer", "models.Dense"), kInvalidArgument, "Dense is not");
  EXPECT_ERROR(With("1_Pooling/config.json", "mean", "max"), kInvalidArgument, "max_tokens");
  EXPECT_ERROR(With("1_Pooling/config.json", "false", "true"), kInvalidArgument, "cls_token and mean_tokens");
  files = model.Files();
  files["added_tokens.json"] = R"({"<new>": 57})";
  EXPECT_ERROR(ReadFolder(), kInvalidArgument, "added tokens");
}

TEST_F(ModelTest, RefusesFilesThatDisagree) {
  EXPECT_ERROR(With("config.json", "heads\": 3", "heads\": 0"), kInvalidArgument, "num_attention_heads");
  EXPECT_ERROR(With("config.json", "heads\": 3", "heads\": 4"), kInvalidArgument, "must divide");
  EXPECT_ERROR(With("config.json", "size\": 21", "size\": -21"), kInvalidArgument, "hidden_size");
  EXPECT_ERROR(With("config.json", "size\": 21", "size\": 24"), kInvalidArgument, "instead of [57, 24]");
  EXPECT_ERROR(With("config.json", "layers\": 2", "layers\": 3"), kInvalidArgument,
               "no tensor encoder.layer.2");
  EXPECT_ERROR(With("config.json", "\"gelu\"", "7"), kInvalidArgument, "config.json is malformed");
  EXPECT_ERROR(With("sentence_bert_config.json", "150", "1"), kInvalidArgument, "max_seq_length");
  EXPECT_ERROR(With("vocab.txt", "[SEP]", "[END]"), kInvalidArgument, "[SEP]");
  EXPECT_ERROR(With("vocab.txt", "##z", "##z\nextra"), kInvalidArgument, "58 tokens");
}

TEST_F(ModelTest, NamesAMissingFile) {
  for (const char* path : {"config.json", "vocab.txt", "model.safetensors", "1_Pooling/config.json"}) {
    files = model.Files();
    files.erase(path);
    EXPECT_THAT(Encode({sample}).status().ToString(), ::testing::HasSubstr(path));
  }
}

TEST_F(ModelTest, RefusesWeightsThatAreNotNumbers) {
  std::string& weights = files["model.safetensors"];
  weights.replace(weights.size() - 4, 4, 4, '\xFF');
  EXPECT_ERROR(Encode({sample}), kUnavailable, "damaged");
}

TEST_F(ModelTest, RandomDamageGivesAVectorOrAnError) {
  std::mt19937 random(3);
  const auto intact = files;
  int refused = 0;
  for (int round = 0; round < 140; ++round) {
    files = intact;
    std::string& content = std::next(files.begin(), round % std::ssize(files))->second;
    content[random() % std::min<size_t>(content.size(), 4000)] = "0919-[{\"\xFF"[random() % 9];
    const auto vectors = Encode({sample});
    if (vectors.ok()) {
      EXPECT_TRUE(Agree(vectors->front(), vectors->front()));
    } else {
      ++refused;
    }
  }
  EXPECT_GT(refused, 40);
}

}  // namespace
}  // namespace remora::embed
