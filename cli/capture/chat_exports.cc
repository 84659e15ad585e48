#include "cli/capture/chat_exports.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/transcripts/markup.h"

namespace remora::cli::capture {
namespace {

struct Node {
  Value message;
  std::string_view parent;
  std::optional<absl::Time> time;
};

using Tree = std::map<std::string_view, Node>;  // By id.

// Of those that nothing follows.
std::string_view NewestLeaf(const Tree& tree, const std::vector<std::string_view>& order) {
  std::set<std::string_view> parents;
  for (const auto& [id, node] : tree) parents.insert(node.parent);
  std::string_view newest;
  for (const std::string_view id : order) {
    if (!parents.contains(id) && (newest.empty() || tree.at(id).time >= tree.at(newest).time)) newest = id;
  }
  return newest;
}

// From the root to `leaf`, or to the newest leaf if there is no such node.
std::vector<Node> Branch(Tree tree, const std::vector<std::string_view>& order, std::string_view leaf,
                         Conversation& conversation) {
  if (!tree.contains(leaf)) leaf = NewestLeaf(tree, order);
  std::vector<Node> branch;
  for (auto node = tree.extract(leaf); node; node = tree.extract(branch.back().parent))
    branch.push_back(node.mapped());
  for (size_t left = tree.size(); left > 0; --left) conversation.Skipped(Skip::kUndone);
  std::ranges::reverse(branch);
  return branch;
}

void ReadClaudeAi(Value record, Conversation& conversation) {
  conversation.Describe(record["uuid"].text());
  conversation.Title(record["name"].text());
  const std::vector<Value> messages = record["chat_messages"].items();
  std::vector<Node> branch;
  Tree tree;
  std::vector<std::string_view> order;
  bool branches = false;
  for (const Value message : messages) {
    const Value parent = message["parent_message_uuid"];
    branches = branches || !parent.text().empty();
    branch.push_back({.message = message,
                      .parent = parent.text(),
                      .time = conversation.TimeOf(message["created_at"].Or(record["created_at"]))});
    order.push_back(message["uuid"].text());
    tree.emplace(order.back(), branch.back());
  }
  if (branches)
    branch = Branch(std::move(tree), order, record["current_leaf_message_uuid"].text(), conversation);

  for (const auto& [message, parent, time] : branch) {
    const std::string_view sender = message["sender"].text();
    if (!IsOneOf(sender, {"human", "assistant"})) {
      conversation.Skipped(Skip::kUnknown);
      continue;
    }
    // Where there are blocks, `text` also holds the thinking, and placeholders for tool calls.
    const bool has_blocks = !message["content"].items().empty();
    const Role role = sender == "human" ? Role::kUser : Role::kAssistant;
    const std::string id(message["uuid"].text());
    int number = 0;
    // A long paste becomes an attachment.
    for (const Value attachment : message["attachments"].items()) {
      conversation.Add({.role = role,
                        .text = std::string(attachment["extracted_content"].text()),
                        .time = time,
                        .id = fmt::format("{} attachment {}", id, ++number),
                        .pasted = true});
    }
    conversation.Add(
        {.role = role, .text = JoinedText(message[has_blocks ? "content" : "text"]), .time = time, .id = id});
  }
}

bool IsShown(Value message) {
  return IsOneOf(message["author"]["role"].text(), {"user", "assistant"}) &&
         IsOneOf(message["content"]["content_type"].text(), {"text", "multimodal_text"}) &&
         IsOneOf(message["recipient"].text(), {"", "all"}) &&
         !message["metadata"]["is_visually_hidden_from_conversation"].is_true();
}

// What a marker shows. U+E200 opens one and U+E201 closes it; U+E202 divides its kind and its arguments.
std::string ShownOf(std::string_view marker) {
  const std::vector<std::string> parts = absl::StrSplit(std::string(marker), "\uE202");
  if (parts.size() < 2) return "";
  if (IsOneOf(parts[0], {"url", "link_title", "video"})) return parts[1];
  client::Json arguments;
  if (!parts[0].ends_with("entity") || !client::ParseJson(parts[1], arguments).ok()) return "";
  const std::vector<Value> items = Value(arguments).items();  // Its type, then its name.
  return items.size() < 2 ? "" : std::string(items[1].text());
}

std::string WithoutMarkers(std::string_view text) {
  constexpr std::string_view kOpening = "\uE200";
  constexpr std::string_view kClosing = "\uE201";
  std::string shown;
  for (size_t end = 0; (end = text.find(kClosing)) != std::string_view::npos;) {
    const std::string_view before = text.substr(0, end);
    const size_t start = before.rfind(kOpening);
    shown += before.substr(0, start);
    if (start != std::string_view::npos) shown += ShownOf(before.substr(start + kOpening.size()));
    text.remove_prefix(end + kClosing.size());
  }
  shown += text;
  return absl::StrReplaceAll(
      shown,
      {{"\uE200", ""}, {"\uE202", ""}, {"\uE203", ""}, {"\uE204", ""}, {"\uE205", ""}, {"\uE206", ""}});
}

void ReadChatGpt(Value record, Conversation& conversation) {
  conversation.Describe(record["conversation_id"].Or(record["id"]).text());
  conversation.Title(record["title"].text());
  Tree tree;
  std::vector<std::string_view> order;
  for (const Value entry : record["mapping"].items()) {
    order.push_back(entry["key"].text());
    tree.emplace(order.back(), Node{.message = entry,
                                    .parent = entry["value"]["parent"].text(),
                                    .time = conversation.TimeOf(entry["value"]["message"]["create_time"])});
  }
  std::optional<absl::Time> time = conversation.TimeOf(record["create_time"]);
  for (const Node& node : Branch(std::move(tree), order, record["current_node"].text(), conversation)) {
    const Value message = node.message["value"]["message"];
    if (node.time) time = node.time;
    if (!IsShown(message)) {
      if (message.exists()) conversation.Skipped(Skip::kNotConversation);
      continue;
    }
    // A spoken part is an object with a text.
    Utterance said{.role = message["author"]["role"].text() == "user" ? Role::kUser : Role::kAssistant,
                   .text = JoinedText(message["content"]["parts"]),
                   .time = time,
                   .id = std::string(node.message["key"].text())};
    said.kept = WithoutMarkers(said.text);
    conversation.Add(std::move(said));
  }
}

}  // namespace

const ChatService& ClaudeAi() {
  static const ChatService service{
      .name = "claude.ai",
      .selection = Selection{"uuid", "name", "created_at", "current_leaf_message_uuid"}.With(
          "chat_messages", {"uuid", "parent_message_uuid", "sender", "created_at", "text", "content.type",
                            "content.text", "attachments.extracted_content"}),
      .read = ReadClaudeAi};
  return service;
}

const ChatService& ChatGpt() {
  const auto node = [] {
    return Selection{"parent"}.With(
        "message", {"author.role", "create_time", "recipient", "content.content_type", "content.parts.text",
                    "metadata.is_visually_hidden_from_conversation"});
  };
  static const ChatService service{
      .name = "chatgpt",
      .selection = Selection{"conversation_id", "id", "title", "create_time", "current_node"}.With(
          "mapping", Selection().With("*", node())),
      .read = ReadChatGpt};
  return service;
}

}  // namespace remora::cli::capture
