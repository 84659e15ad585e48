remora_library(remora_cli_base PUBLIC remora_client_tools CLI11::CLI11)
