remora_library(remora_storage PUBLIC remora_common PRIVATE SQLite::SQLite3)
