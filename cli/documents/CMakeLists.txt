remora_library(remora_cli_documents PUBLIC remora_cli_base PRIVATE PkgConfig::toml)
