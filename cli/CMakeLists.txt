add_subdirectory(base)

remora_library(remora_cli
  PUBLIC
  remora_cli_base
)
remora_program(remora remora_cli)
