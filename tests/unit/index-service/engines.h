#pragma once

#include <gmock/gmock.h>

#include "index-service/storage/postgres/database.h"
#include "index-service/storage/sqlite/database.h"
#include "tests/support/temp_folder.h"
#include "tests/support/temp_postgres.h"

namespace remora::testing {

// Tests that must hold on each engine. The parameter is its name.
class OnEachEngine : public ::testing::TestWithParam<std::string> {
 protected:
  static bool OnSqlite() { return GetParam() == "Sqlite"; }

  // The same store each time.
  std::unique_ptr<storage::Database> OpenDatabase() const {
    const std::filesystem::path path = folder_.path() / "memory.db";
    return (OnSqlite() ? storage::OpenSqliteDatabase(path)
                       : storage::OpenPostgresDatabase({.url = url_, .local_path = path}))
        .value();
  }

  TempFolder folder_;
  const std::string url_ = OnSqlite() ? "" : NewPostgresDatabase();
};

}  // namespace remora::testing

#define ON_ENGINES(suite, ...) \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::Values(__VA_ARGS__), [](const auto& run) { return run.param; })
