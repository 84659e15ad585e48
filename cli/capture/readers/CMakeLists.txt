remora_library(remora_cli_readers PUBLIC remora_shim remora_common PRIVATE remora_cli_base PkgConfig::zstd)
