#include "cli/setup/entry.h"

#include <ranges>

#include "cli/documents/text.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::setup {
namespace {

using enum Entry::Form;
using client::Member;

// Values.

absl::Status Ensure(Document& document, const KeyPath& path, const Json& value) {
  return document.Get(path) == value ? absl::OkStatus() : document.Set(path, value);
}

absl::Status Restore(Document& document, const KeyPath& path, const Document& original) {
  const std::optional<std::string> spelling = original.Spelling(path);
  return spelling ? document.Respell(path, *spelling) : document.Remove(path);
}

// Takes back the containers around `path`, as far as they are now empty and were added or spread out for it.
absl::Status Prune(Document& document, KeyPath path, const Document& original) {
  for (path.pop_back(); !path.empty(); path.pop_back()) {
    const std::optional<std::string> spelling = document.Spelling(path);
    // With a comment in it, it is not empty.
    if (!spelling || spelling->find_first_not_of("{}[] \t\r\n") != std::string::npos) break;
    if (const std::optional<Json> was = original.Get(path); was && !was->empty()) break;
    RETURN_IF_ERROR(Restore(document, path, original));
  }
  return absl::OkStatus();
}

// Puts back what was at `path`, unless the user has changed it from `ours` since.
absl::Status RestoreIfOurs(Document& document, const KeyPath& path, const Json& ours,
                           const Document& original) {
  return document.Get(path) == ours ? Restore(document, path, original) : absl::OkStatus();
}

// Servers.

absl::Status AddServer(const Entry& entry, Document& document) {
  if (!document.Get(entry.path)) return document.Set(entry.path, entry.value);
  for (const auto& [key, value] : entry.value.items())
    RETURN_IF_ERROR(Ensure(document, Below(entry.path, key), value));
  return absl::OkStatus();
}

absl::Status RemoveServer(const Entry& entry, Document& document, const Document& original) {
  if (!RunsShim(document.Get(entry.path).value_or(Json()))) return absl::OkStatus();
  if (!original.Get(entry.path)) {
    RETURN_IF_ERROR(document.Remove(entry.path));
    return Prune(document, entry.path, original);
  }
  for (const auto& [key, value] : entry.value.items())
    RETURN_IF_ERROR(RestoreIfOurs(document, Below(entry.path, key), value, original));
  return absl::OkStatus();
}

// Hooks.

struct Handler {
  KeyPath command;  // Where its command is.
  KeyPath item;     // What goes with it: the handler, or its group if it is alone there.
  bool plain;       // Otherwise the user has wrapped the command in something of their own.
};

// The handlers of `event` that run `remora hook HOST`. An editor has either handlers or groups of them.
std::vector<Handler> FindHandlers(const Document& document, const KeyPath& event, const std::string& editor) {
  std::vector<Handler> found;
  const auto consider = [&](const Json& handler, const KeyPath& path, const KeyPath& item) {
    if (!Member(handler, "command").is_string()) return;
    const std::string_view command = handler["command"].get_ref<const std::string&>();
    for (const std::string_view quote : {"", "'", "\""}) {
      const std::string call = fmt::format("remora{} hook {}", quote, editor);
      const size_t at = command.find(call);
      if (at == std::string_view::npos) continue;
      const std::string_view rest = command.substr(at + call.size());
      const bool one_word = quote.empty() ? command.find(' ') > at : command.starts_with(quote);
      found.push_back(
          {Below(path, "command"), item, one_word && (rest.empty() || rest.starts_with(" --home "))});
      return;
    }
  };
  const Json items = document.Get(event).value_or(Json());
  for (size_t i = 0; items.is_array() && i < items.size(); ++i) {
    const KeyPath item = Below(event, std::to_string(i));
    consider(items[i], item, item);
    const Json& group = Member(items[i], "hooks");
    for (size_t j = 0; group.is_array() && j < group.size(); ++j) {
      const KeyPath path = Below(Below(item, "hooks"), std::to_string(j));
      consider(group[j], path, group.size() == 1 ? item : path);
    }
  }
  return found;
}

absl::Status AddHooks(const Entry& entry, Document& document) {
  if (entry.value.contains("version") && !document.Get({"version"}))
    RETURN_IF_ERROR(document.Set({"version"}, entry.value["version"]));
  for (const auto& [name, items] : entry.value["hooks"].items()) {
    const KeyPath event = {"hooks", name};
    const Json& item = items[0];
    const std::vector<Handler> handlers = FindHandlers(document, event, entry.editor);
    if (handlers.empty())
      RETURN_IF_ERROR(
          document.Set(Below(event, std::to_string(document.Get(event).value_or(Json()).size())), item));
    // A timeout or a matcher that the user has tuned stays.
    const Json& command = (item.contains("hooks") ? item["hooks"][0] : item)["command"];
    for (const Handler& handler : handlers) {
      if (handler.plain) RETURN_IF_ERROR(Ensure(document, handler.command, command));
    }
  }
  return absl::OkStatus();
}

absl::Status RemoveHooks(const Entry& entry, Document& document, const Document& original) {
  for (const auto& [name, items] : entry.value["hooks"].items()) {
    const KeyPath event = {"hooks", name};
    const std::vector<Handler> before = FindHandlers(original, event, entry.editor);
    const auto own = std::ranges::find_if(before, &Handler::plain);
    const std::vector<Handler> handlers = FindHandlers(document, event, entry.editor);
    for (const Handler& handler : std::views::reverse(handlers)) {
      if (!handler.plain) continue;
      if (own != before.end()) {
        RETURN_IF_ERROR(document.Respell(handler.command, *original.Spelling(own->command)));
      } else {
        RETURN_IF_ERROR(document.Remove(handler.item));
        RETURN_IF_ERROR(Prune(document, handler.item, original));
      }
    }
  }
  // Hooks that the user has added need the version too.
  if (!entry.value.contains("version") || !document.Get({"hooks"}).value_or(Json()).empty())
    return absl::OkStatus();
  return RestoreIfOurs(document, {"version"}, entry.value["version"], original);
}

// Blocks.

constexpr std::string_view kBegin = "<!-- remora:begin -->";
constexpr std::string_view kEnd = "<!-- remora:end -->";

struct Block {
  size_t begin;
  size_t end;
};

absl::StatusOr<std::vector<Block>> FindBlocks(std::string_view text) {
  std::vector<Block> blocks;
  std::optional<size_t> open;
  bool paired = true;
  for (size_t at = 0; at < text.size(); at = LineEnd(text, at) + 1) {
    const std::string line = utf8::Repair(text.substr(at, LineEnd(text, at) - at));
    const std::string_view marker = utf8::Trim(line);
    if (marker == kBegin) paired = !std::exchange(open, at) && paired;
    if (marker != kEnd) continue;
    paired = paired && open;
    blocks.push_back({std::exchange(open, std::nullopt).value_or(at), LineEnd(text, at)});
  }
  if (!paired || open) return InvalidArgument("its lines {} and {} are not in pairs", kBegin, kEnd);
  return blocks;
}

absl::StatusOr<std::string> WithBlock(const Entry& entry, std::string text) {
  ASSIGN_OR_RETURN(const std::vector<Block> blocks, FindBlocks(text));
  const std::string lines = fmt::format("{}\n{}{}", kBegin, entry.value.get<std::string>(), kEnd);
  if (blocks.empty()) {
    AppendParagraph(text, lines);
  } else {
    const auto [begin, end] = blocks.front();
    text.replace(begin, end - begin, WithNewlinesOf(text.substr(0, end), lines));
  }
  return text;
}

absl::StatusOr<std::string> WithoutBlocks(std::string text) {
  ASSIGN_OR_RETURN(const std::vector<Block> blocks, FindBlocks(text));
  for (const Block& block : std::views::reverse(blocks)) EraseParagraph(text, block.begin, block.end);
  return text;
}

}  // namespace

std::vector<std::string> CommandLineOf(const Json& server) {
  std::vector<std::string> words;
  for (const char* key : {"command", "args"}) {
    // Iterating over a string gives the string.
    for (const Json& word : Member(server, key))
      words.push_back(word.is_string() ? word.get<std::string>() : client::ToText(word));
  }
  return words;
}

bool RunsShim(const Json& server) {
  const std::vector<std::string> words = CommandLineOf(server);
  return !words.empty() && fs::path(words[0]).filename() == "remora-mcp";
}

absl::StatusOr<std::string> WithEntry(const Entry& entry, std::string text) {
  if (entry.form == kBlock) return WithBlock(entry, std::move(text));
  ASSIGN_OR_RETURN(const std::unique_ptr<Document> document, ParseDocument(entry.file, std::move(text)));
  if (entry.form == kServer) RETURN_IF_ERROR(AddServer(entry, *document));
  if (entry.form == kHooks) RETURN_IF_ERROR(AddHooks(entry, *document));
  if (entry.form == kSetting) RETURN_IF_ERROR(Ensure(*document, entry.path, entry.value));
  return document->text();
}

absl::StatusOr<std::string> WithoutEntry(const Entry& entry, std::string text, std::string original) {
  if (entry.form == kBlock) return WithoutBlocks(std::move(text));
  ASSIGN_OR_RETURN(const std::unique_ptr<Document> document, ParseDocument(entry.file, text));
  ASSIGN_OR_RETURN(const std::unique_ptr<Document> before, ParseDocument(entry.file, std::move(original)));
  const std::string parsed = document->text();  // An empty file has become an empty object.
  if (entry.form == kServer) RETURN_IF_ERROR(RemoveServer(entry, *document, *before));
  if (entry.form == kHooks) RETURN_IF_ERROR(RemoveHooks(entry, *document, *before));
  if (entry.form == kSetting) RETURN_IF_ERROR(RestoreIfOurs(*document, entry.path, entry.value, *before));
  return document->text() == parsed ? text : document->text();
}

}  // namespace remora::cli::setup
