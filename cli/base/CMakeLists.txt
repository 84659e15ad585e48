remora_library(remora_cli_base PUBLIC remora_shim remora_common CLI11::CLI11)
