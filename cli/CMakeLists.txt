add_subdirectory(base)
add_subdirectory(capture)
add_subdirectory(setup)

remora_library(remora_cli
  PUBLIC
  remora_cli_base
  remora_cli_capture
  remora_cli_setup
)
remora_program(remora remora_cli)
