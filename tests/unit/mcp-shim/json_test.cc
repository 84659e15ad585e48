#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "client/json/json_mapping.h"
#include "client/tools/tool_catalogue.h"
#include "mcp-shim/json_rpc.h"
#include "mcp-shim/line_framer.h"
#include "remora/v1/episodes.pb.h"
#include "remora/v1/search.pb.h"
#include "tests/support/status_checks.h"

namespace remora::shim {
namespace {

using client::Json;

TEST(ParseJsonTest, NamesTheFieldThatIsNotTextAndKeepsTheId) {
  Json value;
  EXPECT_ERROR(client::ParseJson("{\"a\": {\"b\": [\"ok\", \"\xFF\"]}, \"id\": 7}", value), kInvalidArgument,
               "a.b[1] is not valid UTF-8");
  EXPECT_EQ(IdOf(value), 7);
  EXPECT_ERROR(client::ParseJson(R"({"a": "\ud83d x"})", value), kInvalidArgument,
               "a holds half of a UTF-16 surrogate pair");
}

TEST(ParseJsonTest, LeavesSoundEscapesAndBracketsInStringsAlone) {
  Json value;
  ASSERT_OK(client::ParseJson(R"(["\ud83d\udc1f", "\\ud83d", "\")" + std::string(100, '[') + "\"]", value));
  EXPECT_EQ(value, Json({"🐟", "\\ud83d", "\"" + std::string(100, '[')}));
}

TEST(ParseJsonTest, CanReplaceWhatIsNotText) {
  Json value;
  ASSERT_OK(client::ParseJson(R"("a\udc1fb")", value, client::BrokenText::kReplace));
  EXPECT_EQ(value, "a\uFFFDb");
}

TEST(ParseJsonTest, RefusesDepthAndWidthByName) {
  Json value;
  EXPECT_ERROR(
      client::ParseJson("{\"deep\": " + std::string(100000, '[') + std::string(100000, ']') + ", \"id\": 1}",
                        value),
      kInvalidArgument, "is nested deeper than the limit of 64 levels");
  EXPECT_EQ(IdOf(value), 1);
  std::string wide = R"({"wide": {"x": 0)";
  for (size_t i = 0; i < client::kMaxJsonMembers; ++i) wide += fmt::format(", \"{}\": 0", i);
  EXPECT_ERROR(client::ParseJson(wide + "}}", value), kInvalidArgument,
               "wide has more than the limit of 4096 members");
}

TEST(LineFramerTest, KeepsTheIdOfALineTooLongToHold) {
  std::vector<std::pair<std::string, bool>> lines;
  LineFramer framer(40, [&](std::string_view text, bool oversized) { lines.emplace_back(text, oversized); });
  for (const char byte : R"({"params": {"text": ")" + std::string(500, '}') + "\"}, \"id\": 3}\n\r\n{}") {
    framer.Feed({&byte, 1});
  }
  framer.EndLine();
  ASSERT_EQ(lines.size(), 2);
  EXPECT_TRUE(lines[0].second);
  EXPECT_EQ(IdOf(Json::parse(lines[0].first)), 3);
  EXPECT_EQ(lines[1], std::pair(std::string("{}"), false));
}

absl::StatusOr<v1::RecallRequest> ReadRecall(const Json& extra) {
  Json arguments = {{"agent_id", "a"}, {"query", "q"}};
  arguments.update(extra);
  v1::RecallRequest request;
  RETURN_IF_ERROR(client::FromJson(arguments, request));
  RETURN_IF_ERROR(proto::CompleteAndCheck(request));
  return request;
}

TEST(MappingTest, ReadsValuesThatAreSpeltAsStrings) {
  const auto typed = ReadRecall({{"limit", 7}, {"deep", true}, {"exclude_contents", Json::array({"x"})}});
  const auto spelt =
      ReadRecall({{"limit", "7.0"}, {"deep", "true"}, {"exclude_contents", "[\"x\"]"}, {"channel", nullptr}});
  ASSERT_OK(spelt);
  EXPECT_EQ(spelt->DebugString(), typed->DebugString());
}

TEST(MappingTest, TellsOmittedFromZeroAndEmpty) {
  EXPECT_EQ(ReadRecall(Json::object())->limit(), 10);
  EXPECT_EQ(ReadRecall({{"limit", 0}})->limit(), 0);
  EXPECT_FALSE(ReadRecall(Json::object())->has_project_id());
  EXPECT_TRUE(ReadRecall({{"project_id", ""}})->has_project_id());
}

TEST(MappingTest, NamesTheFieldThatIsWrong) {
  EXPECT_ERROR(ReadRecall({{"limit", "seven"}}), kInvalidArgument, "limit must be an integer");
  EXPECT_ERROR(ReadRecall({{"limit", 1.5}}), kInvalidArgument, "limit must be an integer");
  EXPECT_ERROR(ReadRecall({{"limit", 101}}), kInvalidArgument, "limit must be at most 100");
  EXPECT_ERROR(ReadRecall({{"query", nullptr}}), kInvalidArgument, "query is required");
  EXPECT_ERROR(ReadRecall({{"exclude_contents", {"a", 2}}}), kInvalidArgument,
               "exclude_contents[1] must be a string");
}

TEST(MappingTest, WritesIdsAsNumbersAndUnsetFieldsAsDeclared) {
  v1::ArchiveEpisodeResponse response;
  EXPECT_EQ(client::ToText(client::ToJson(response)), R"({"ok":false,"episode_id":null})");
  response.set_episode_id(9007199254740993);
  EXPECT_EQ(client::ToText(client::ToJson(response)), R"({"ok":false,"episode_id":9007199254740993})");
  EXPECT_EQ(client::ToText(client::ToJson(v1::RecallResponse())), R"({"messages":[]})");
}

TEST(CatalogueTest, EveryRpcDeclaresItsAccessAndCanBeFoundByName) {
  for (const auto* method : proto::AllMethods()) {
    EXPECT_NE(method->options().GetExtension(v1::access), v1::ACCESS_UNDECLARED) << method->name();
    EXPECT_EQ(&proto::Method(method->name()), method);
  }
}

TEST(CatalogueTest, EveryToolSaysWhenToUseIt) {
  for (const client::Tool& tool : client::AllTools())
    EXPECT_THAT(tool.options.description(), ::testing::HasSubstr("Use it"));
  EXPECT_LE(client::Instructions({}).size(), 512);
}

}  // namespace
}  // namespace remora::shim
