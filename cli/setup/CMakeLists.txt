remora_library(remora_cli_setup PUBLIC remora_cli_base PRIVATE PkgConfig::toml)
