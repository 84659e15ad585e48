remora_library(remora_cli_transcripts PUBLIC remora_cli_base PRIVATE PkgConfig::zstd SQLite::SQLite3)
