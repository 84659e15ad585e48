#include "common/settings/settings.h"

#include <gmock/gmock.h>

#include "common/store/store_paths.h"
#include "tests/support/status_checks.h"
#include "tests/support/temp_folder.h"

namespace remora {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class SettingsTest : public ::testing::Test {
 protected:
  absl::StatusOr<Settings> Load(Environment environment = {}, const SettingValues& flags = {}) {
    environment["HOME"] = home_.path();
    return LoadSettings(flags, environment);
  }

  testing::TempFolder home_;
};

TEST_F(SettingsTest, DefaultsLieUnderTheHome) {
  ASSERT_OK_AND_ASSIGN(const Settings settings, Load());
  EXPECT_EQ(settings.db_path, home_.path() / ".remora/memory.db");
  EXPECT_EQ(settings.embedding_mode, "local");
  EXPECT_TRUE(settings.chosen.empty());
}

TEST_F(SettingsTest, EachSourceOverridesTheOneBefore) {
  home_.Write(".remora/config.toml", "[embedding]\nurl = 'file'\n");
  Environment environment;
  EXPECT_EQ(Load(environment)->embedding_url, "file");
  for (const char* variable : {"EMBEDDING_HTTP_URL", "CPERSONA_EMBEDDING_URL", "REMORA_EMBEDDING_URL"}) {
    environment[variable] = variable;
    EXPECT_EQ(Load(environment)->embedding_url, variable);
  }
  EXPECT_EQ(Load(environment, {{"EMBEDDING_URL", "flag"}})->embedding_url, "flag");
}

TEST_F(SettingsTest, ABadValueNamesItsOriginAndWhatWouldWork) {
  EXPECT_ERROR(Load({{"REMORA_EMBEDDING_MODE", "magic"}}), kInvalidArgument,
               "REMORA_EMBEDDING_MODE: \"magic\" is not one of local, http, api, none");
  EXPECT_ERROR(Load({}, {{"MAX_CONTENT_LENGTH", "0"}}), kInvalidArgument, "--max-content-length: 0 is below");
  home_.Write(".remora/config.toml", "\nlog_level = = 1\n");
  EXPECT_ERROR(Load(), kInvalidArgument, "config.toml: line 2");
}

TEST_F(SettingsTest, ABadValueInTheFileNamesItsLine) {
  home_.Write(".remora/config.toml", "# Mine\n\n[embedding]\nmode = 'magic'\n");
  EXPECT_ERROR(Load(), kInvalidArgument, "config.toml: line 4: embedding_mode: \"magic\" is not one of");
  home_.Write(".remora/config.toml", "agent = 'zoe'\r\nhook_memories = 21");
  EXPECT_ERROR(Load(), kInvalidArgument, "config.toml: line 2: hook_memories: 21 is above the maximum of 20");
}

TEST_F(SettingsTest, ALineThatHasNoEffectIsNamed) {
  home_.Write(".remora/config.toml", "embedding_mode = 'none'\nhome = '/x'\n[embedding]\nmode = 'api'\n");
  ASSERT_OK_AND_ASSIGN(const Settings settings, Load());
  EXPECT_EQ(settings.embedding_mode, "none");
  EXPECT_THAT(settings.warnings,
              ElementsAre(HasSubstr("line 4: embedding_mode is ignored, because line 1 sets it too"),
                          HasSubstr("line 2: home is not a setting")));
}

TEST_F(SettingsTest, ABadCPersonaValueFallsBackWithAWarning) {
  ASSERT_OK_AND_ASSIGN(const Settings settings, Load({{"CPERSONA_MAX_CONTENT_LENGTH", "lots"}}));
  EXPECT_EQ(settings.max_content_length, 16000);
  EXPECT_THAT(settings.warnings, ElementsAre(HasSubstr("CPERSONA_MAX_CONTENT_LENGTH")));
}

TEST_F(SettingsTest, TheFileMayBeSavedByNotepadAndHoldRelativePaths) {
  home_.Write(".remora/config.toml",
              "\xEF\xBB\xBF"
              "db_path = 'work.db'\r\nexport_dir = '~/out'\r\ntypo = 1");
  ASSERT_OK_AND_ASSIGN(const Settings settings, Load());
  EXPECT_EQ(settings.db_path, home_.path() / ".remora/work.db");
  EXPECT_EQ(settings.export_dir, home_.path() / "out");
  EXPECT_THAT(settings.warnings, ElementsAre(HasSubstr("typo")));
}

TEST_F(SettingsTest, SpellingsOfOneValueHaveOneDigest) {
  EXPECT_EQ(StoreWideDigests(*Load({{"REMORA_DEGRADED_ADVISORY", "OFF"}})),
            StoreWideDigests(*Load({{"CPERSONA_DEGRADED_ADVISORY", "0"}})));
  EXPECT_NE(StoreWideDigests(*Load({{"REMORA_DEGRADED_ADVISORY", "OFF"}})), StoreWideDigests(*Load()));
}

TEST_F(SettingsTest, EverySpellingOfAStoreHasOneSocket) {
  std::filesystem::create_directory(home_.path() / "real");
  std::filesystem::create_directory_symlink("real", home_.path() / "link");
  std::filesystem::create_symlink("real/m.db", home_.path() / "dangling.db");
  ASSERT_OK_AND_ASSIGN(const StorePaths paths, LocateStore(home_.path() / "real/m.db"));
  EXPECT_EQ(LocateStore(home_.path() / "link/../link/m.db")->socket, paths.socket);
  EXPECT_EQ(LocateStore(home_.path() / "dangling.db")->socket, paths.socket);
  EXPECT_NE(LocateStore(home_.path() / "real/other.db")->socket, paths.socket);
}

}  // namespace
}  // namespace remora
