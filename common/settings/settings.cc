#include "common/settings/settings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "common/hash.h"
#include "common/settings/config_file.h"
#include "common/settings/partial_settings.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora {
namespace {

namespace fs = std::filesystem;

bool IsOneOf(std::string_view word, std::string_view words) {
  return word.find(' ') == std::string_view::npos &&
         fmt::format(" {} ", words).find(fmt::format(" {} ", word)) != std::string::npos;
}

absl::Status Parse(const SettingSpec& spec, const std::string& text, std::string& value) {
  if (spec.choices.empty()) {
    value = text;
  } else if (IsOneOf(absl::AsciiStrToLower(text), spec.choices)) {
    value = absl::AsciiStrToLower(text);
  } else {
    return InvalidArgument("\"{}\" is not one of {}", text,
                           absl::StrReplaceAll(std::string(spec.choices), {{" ", ", "}}));
  }
  return absl::OkStatus();
}

absl::Status Parse(const SettingSpec& /*spec*/, const std::string& text, fs::path& value) {
  std::error_code error;
  value = text.empty() ? fs::path() : fs::absolute(text, error);
  return error ? InvalidArgument("cannot resolve {}: {}", text, error.message()) : absl::OkStatus();
}

absl::Status Parse(const SettingSpec& spec, const std::string& text, double& value) {
  double number = 0;
  if (!absl::SimpleAtod(text, &number) || !std::isfinite(number))
    return InvalidArgument("\"{}\" is not a number", text);
  if (number < spec.minimum) return InvalidArgument("{} is below the minimum of {}", text, spec.minimum);
  if (number > spec.maximum) return InvalidArgument("{} is above the maximum of {}", text, spec.maximum);
  value = number;
  return absl::OkStatus();
}

absl::Status Parse(const SettingSpec& spec, const std::string& text, int64_t& value) {
  double number = 0;
  RETURN_IF_ERROR(Parse(spec, text, number));
  if (number != std::floor(number)) return InvalidArgument("\"{}\" is not a whole number", text);
  value = static_cast<int64_t>(number);
  return absl::OkStatus();
}

absl::Status Parse(const SettingSpec& /*spec*/, const std::string& text, bool& value) {
  const std::string word = absl::AsciiStrToLower(text);
  if (!IsOneOf(word, "true 1 yes on false 0 no off"))
    return InvalidArgument("\"{}\" is not true or false", text);
  value = IsOneOf(word, "true 1 yes on");
  return absl::OkStatus();
}

bool NamesProject(std::string_view text) { return !text.empty() && text != "auto" && text != "*"; }

// One place where a setting was given.
struct Offer {
  std::string origin;
  std::string text;
  bool forgiving = false;  // A bad value is ignored with a warning, instead of being an error.
  fs::path base;           // What a relative path is relative to, if not the working folder.
};

class Loader {
 public:
  enum class Reading : uint8_t { kWholeFile, kSoundLines, kNoFile };

  Loader(const SettingValues& flags, const Environment& environment, Reading reading)
      : flags_(flags), environment_(environment), reading_(reading) {}

  absl::StatusOr<Settings> Load() && {
    // HOME is resolved first, because config.toml is in it.
    const SettingSpec* home = FindSetting("HOME");
    RETURN_IF_ERROR(LoadOne(*home));
    if (reading_ != Reading::kNoFile) RETURN_IF_ERROR(ReadConfig());
    for (const SettingSpec* spec : AllSettings()) {
      if (spec != home) RETURN_IF_ERROR(LoadOne(*spec));
    }
    ListIgnoredVariables();
    return std::move(settings_);
  }

 private:
  fs::path ConfigPath() const { return settings_.home / "config.toml"; }

  std::string OriginOf(const ConfigEntry& entry) const {
    return fmt::format("{}: line {}: {}", ConfigPath().string(), entry.line,
                       absl::AsciiStrToLower(entry.name));
  }

  absl::Status ReadConfig() {
    ASSIGN_OR_RETURN(const std::vector<ConfigEntry> entries, reading_ == Reading::kSoundLines
                                                                 ? SalvageConfigFile(ConfigPath())
                                                                 : ReadConfigFile(ConfigPath()));
    for (const ConfigEntry& entry : entries) {
      if (FindSetting(entry.name) == nullptr || entry.name == "HOME") {
        settings_.warnings.push_back(fmt::format("{} is not a setting of this file", OriginOf(entry)));
        continue;
      }
      if (const auto rival = file_.find(entry.name); rival != file_.end()) {
        settings_.warnings.push_back(
            fmt::format("{} is ignored, because line {} sets it too", OriginOf(rival->second), entry.line));
      }
      file_[entry.name] = entry;
      if (entry.name == "PROJECT" && NamesProject(entry.text)) {
        file_[entry.name].text = "auto";
        settings_.warnings.push_back(
            fmt::format("{} would make every folder one project, so it counts as auto; remove it, and run "
                        "`remora project "
                        "alias . NAME` in the folder that it was meant for",
                        OriginOf(entry)));
      }
    }
    return absl::OkStatus();
  }

  void ListIgnoredVariables() {
    constexpr std::string_view kPrefix = "CPERSONA_";
    for (const auto& [name, text] : environment_) {
      const auto is_read = [&](const SettingSpec* spec) {
        return spec->alias == name || spec->name == name.substr(kPrefix.size());
      };
      if (name.starts_with(kPrefix) && std::ranges::none_of(AllSettings(), is_read))
        settings_.ignored.push_back(name);
    }
  }

  std::vector<Offer> Offers(const SettingSpec& spec) const {
    std::vector<Offer> offers;
    const auto add = [&offers](std::string_view text, Offer offer) {
      offer.text = utf8::Trim(text);
      if (!offer.text.empty()) offers.push_back(std::move(offer));
    };
    const auto look = [&add](const SettingValues& values, std::string_view key, Offer offer) {
      if (const auto found = values.find(key); found != values.end()) add(found->second, std::move(offer));
    };
    const std::string name(spec.name);
    look(flags_, name, {.origin = "--" + absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"_", "-"}})});
    look(environment_, "REMORA_" + name, {.origin = "REMORA_" + name});
    // Set-up gives the shim `--project auto`. Hooks have no such flag, and the two must agree.
    if (name == "PROJECT" && offers.size() == 2 && offers[0].text == "auto" && NamesProject(offers[1].text))
      offers.erase(offers.begin());
    look(environment_, "CPERSONA_" + name, {.origin = "CPERSONA_" + name, .forgiving = true});
    look(environment_, spec.alias, {.origin = std::string(spec.alias), .forgiving = true});
    if (const auto entry = file_.find(name); entry != file_.end())
      add(entry->second.text, {.origin = OriginOf(entry->second),
                               .forgiving = reading_ == Reading::kSoundLines,
                               .base = settings_.home});
    return offers;
  }

  std::string Expand(const SettingSpec& spec, const Offer& offer) const {
    constexpr std::string_view kHome = "$REMORA_HOME/";
    if (!std::holds_alternative<fs::path Settings::*>(spec.member) || offer.text.empty()) return offer.text;
    if (offer.text == kNoPath) return "";
    if (offer.text.starts_with(kHome)) return settings_.home / offer.text.substr(kHome.size());
    return offer.base / ExpandHome(offer.text, environment_);
  }

  absl::Status LoadOne(const SettingSpec& spec) {
    for (const Offer& offer : Offers(spec)) {
      absl::Status status = Annotate(ApplySetting(spec, Expand(spec, offer), settings_), offer.origin);
      if (status.ok()) settings_.chosen.emplace(spec.name, SettingText(spec, settings_));
      if (status.ok() || !offer.forgiving) return status;
      settings_.warnings.push_back(fmt::format("{}; it is ignored", Message(status)));
    }
    return ApplySetting(spec, Expand(spec, {.text = std::string(spec.fallback)}), settings_);
  }

  const SettingValues& flags_;
  const Environment& environment_;
  const Reading reading_;
  std::map<std::string, ConfigEntry> file_;  // By name.
  Settings settings_;
};

}  // namespace

absl::StatusOr<Settings> LoadSettings(const SettingValues& flags, const Environment& environment) {
  return Loader(flags, environment, Loader::Reading::kWholeFile).Load();
}

absl::StatusOr<Settings> LoadSettingsWithoutFile(const SettingValues& flags, const Environment& environment) {
  return Loader(flags, environment, Loader::Reading::kNoFile).Load();
}

absl::StatusOr<Settings> SalvageSettings(const SettingValues& flags, const Environment& environment) {
  return Loader(flags, environment, Loader::Reading::kSoundLines).Load();
}

absl::Status ApplySetting(const SettingSpec& spec, std::string_view text, Settings& settings) {
  return std::visit([&](auto member) { return Parse(spec, std::string(text), settings.*member); },
                    spec.member);
}

std::string SettingText(const SettingSpec& spec, const Settings& settings) {
  return std::visit(
      [&]<typename Value>(Value Settings::* member) {
        if constexpr (std::is_same_v<Value, fs::path>) {
          return (settings.*member).string();
        } else {
          return fmt::format("{}", settings.*member);
        }
      },
      spec.member);
}

SettingValues StoreWideDigests(const Settings& settings) {
  SettingValues digests;
  for (const SettingSpec* spec : AllSettings()) {
    if (spec->reach == SettingSpec::Reach::kStore || spec->reach == SettingSpec::Reach::kRemembered) {
      digests.emplace(spec->name, HexHash(SettingText(*spec, settings)));
    }
  }
  return digests;
}

}  // namespace remora
