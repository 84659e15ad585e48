remora_library(remora_sqlite PUBLIC remora_storage PRIVATE SQLite::SQLite3 spdlog::spdlog)
