#include "client/project/checkout_registry.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>

#include "client/project/git_config.h"
#include "common/hash.h"
#include "common/os/folder_mark.h"
#include "common/os/process.h"

namespace remora {
namespace {

namespace fs = std::filesystem;

// A file has a line "key=value" for each value. "path" begins a checkout.
template <typename Record, typename Visit>
void VisitFields(Record& checkout, const Visit& visit) {
  visit("path", checkout.path);
  visit("uid", checkout.uid);
  visit("since", checkout.since);
  visit("leads_to", checkout.leads_to);
  visit("repository", checkout.is_repository);
  visit("mark", checkout.mark);
  visit("folder_mark", checkout.folder_mark);
  visit("registry_mark", checkout.registry_mark);
  visit("created", checkout.created);
  visit("root_commit", checkout.root_commit);
  visit("remote", checkout.remotes.id);
  visit("spelling", checkout.remotes.spellings);
  visit("namesake", checkout.remotes.namesakes);
  visit("other", checkout.remotes.others);
  visit("local_origin", checkout.remotes.local_origin);
  visit("local_id", checkout.local_id);
  visit("alias", checkout.aliases);
  visit("move", checkout.moves);
  visit("predecessor", checkout.predecessors);
}

std::string FieldText(const std::string& value) { return value; }
std::string FieldText(const fs::path& value) { return value; }
std::string FieldText(bool value) { return value ? "yes" : ""; }
std::string FieldText(absl::Time value) { return std::to_string(absl::ToUnixNanos(value)); }
std::string FieldText(const Checkout::Move& move) { return move.token + " " + move.former; }
std::string FieldText(const Checkout::Link& link) { return link.uid + " " + link.path.native(); }

template <typename Value>
void WriteField(std::string_view key, const Value& value, std::string& text) {
  if (const std::string field = FieldText(value); !field.empty())
    text += fmt::format("{}={}\n", key, absl::CEscape(field));
}

template <typename Value>
void WriteField(std::string_view key, const std::vector<Value>& values, std::string& text) {
  for (const Value& value : values) WriteField(key, value, text);
}

std::pair<std::string, std::string> Halves(const std::string& text, char separator) {
  return absl::StrSplit(text, absl::MaxSplits(separator, 1));
}

void ReadField(const std::string& text, std::string& value) { value = text; }
void ReadField(const std::string& text, fs::path& value) { value = text; }
void ReadField(const std::string& /*text*/, bool& value) { value = true; }
void ReadField(const std::string& text, absl::Time& value) {
  if (int64_t nanos = 0; absl::SimpleAtoi(text, &nanos)) value = absl::FromUnixNanos(nanos);
}
void ReadField(const std::string& text, Checkout::Move& move) {
  std::tie(move.token, move.former) = Halves(text, ' ');
}
void ReadField(const std::string& text, Checkout::Link& link) {
  std::tie(link.uid, link.path) = Halves(text, ' ');
}
template <typename Value>
void ReadField(const std::string& text, std::vector<Value>& values) {
  ReadField(text, values.emplace_back());
}

constexpr std::string_view kRegistryEnd = "end\n";

std::vector<Checkout> ReadCheckouts(const fs::path& file) {
  const std::string text = ReadBytes(file).value_or("");
  std::vector<Checkout> checkouts;
  if (!text.ends_with(kRegistryEnd)) return checkouts;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    const std::pair<std::string, std::string> field = Halves(std::string(line), '=');
    if (field.first == "path") checkouts.emplace_back();
    std::string unescaped;
    if (checkouts.empty() || !absl::CUnescape(field.second, &unescaped)) continue;
    VisitFields(checkouts.back(), [&](std::string_view key, auto& member) {
      if (key == field.first) ReadField(unescaped, member);
    });
  }
  std::erase_if(checkouts, [](const Checkout& one) { return one.id().empty() && one.leads_to.empty(); });
  return checkouts;
}

}  // namespace

std::vector<std::string> Checkout::OwnNames() const {
  std::vector<std::string> names = remotes.spellings;
  names.insert(names.begin(), id());
  return names;
}

std::vector<std::string> Checkout::Names() const {
  std::vector<std::string> names;
  AddName(names, id());
  for (const std::vector<std::string>* others : {&remotes.spellings, &remotes.namesakes, &aliases}) {
    for (const std::string& name : *others) AddName(names, name);
  }
  return names;
}

std::string Checkout::RootName() const {
  // The root commit alone would unite all that was made from one template.
  if (root_commit.empty() || std::ranges::count(remotes.id, '/') < 2) return "";
  return AsProjectId(fmt::format("root:{}{}", root_commit, remotes.id.substr(remotes.id.find('/'))));
}

bool Checkout::HasLeftOneOf(const std::vector<std::string>& names) const {
  return std::ranges::any_of(moves,
                             [&](const Move& move) { return std::ranges::count(names, move.former) > 0; });
}

std::vector<Checkout> CheckoutRegistry::At(const fs::path& path) const { return ReadCheckouts(FileOf(path)); }

std::vector<Checkout> CheckoutRegistry::All() const {
  std::vector<Checkout> all;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error); !error && file != fs::directory_iterator();
       file.increment(error)) {
    if (!file->path().has_extension()) std::ranges::move(ReadCheckouts(*file), std::back_inserter(all));
  }
  std::ranges::stable_sort(all, {},
                           [](const Checkout& one) -> const std::string& { return one.path.native(); });
  return all;
}

std::optional<Checkout> CheckoutRegistry::Follow(Checkout::Link link) const {
  constexpr int kMostSteps = 32;
  for (int step = 0; step < kMostSteps; ++step) {
    const std::vector<Checkout> there = At(link.path);
    const auto found = std::ranges::find(there, link.uid, &Checkout::uid);
    if (found == there.end()) break;
    if (found->leads_to.empty()) return *found;
    link.path = found->leads_to;
  }
  return std::nullopt;
}

void CheckoutRegistry::Put(const Checkout& checkout) const {
  constexpr size_t kMostAtOnePath = 16;
  std::vector<Checkout> there = At(checkout.path);
  std::erase_if(there, [&](const Checkout& other) { return other.uid == checkout.uid; });
  there.insert(there.begin(), checkout);
  if (there.size() > kMostAtOnePath) there.pop_back();
  Write(checkout.path, there);
}

void CheckoutRegistry::Replace(const Checkout& checkout) const {
  std::vector<Checkout> there = At(checkout.path);
  const auto found = std::ranges::find(there, checkout.uid, &Checkout::uid);
  if (found == there.end()) return;
  *found = checkout;
  Write(checkout.path, there);
}

void CheckoutRegistry::PutAlias(const std::string& name, const std::string& project) const {
  const fs::path key = "alias " + name;
  Write(key, {{.path = key, .local_id = project, .aliases = {name}}});
}

std::string CheckoutRegistry::Mark() const {
  if (std::error_code error; !fs::exists(folder_, error)) CreatePrivateFolders(folder_).IgnoreError();
  return MarkOfFolder(folder_).text;
}

fs::path CheckoutRegistry::FileOf(const fs::path& path) const { return folder_ / HexHash(path.native()); }

void CheckoutRegistry::Write(const fs::path& path, const std::vector<Checkout>& checkouts) const {
  std::string text;
  for (const Checkout& checkout : checkouts)
    VisitFields(checkout, [&](std::string_view key, const auto& member) { WriteField(key, member, text); });
  text += kRegistryEnd;
  CreatePrivateFolders(folder_).IgnoreError();
  const fs::path draft = folder_ / fmt::format("{:016x}.draft", RandomBits());
  const absl::StatusOr<File> file = File::Open(draft, File::Mode::kAppend);
  std::error_code error;
  if (file.ok() && file->Write(text).ok()) fs::rename(draft, FileOf(path), error);
  fs::remove(draft, error);
}

}  // namespace remora
