add_subdirectory(base)
add_subdirectory(capture)

remora_library(remora_cli
  PUBLIC
  remora_cli_base
  remora_cli_capture
)
remora_program(remora remora_cli)
