remora_library(remora_cli PUBLIC remora_shim remora_common CLI11::CLI11)
remora_program(remora remora_cli)
