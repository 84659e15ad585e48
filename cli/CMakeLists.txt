add_subdirectory(base)
add_subdirectory(capture)
add_subdirectory(setup)
add_subdirectory(hooks)
add_subdirectory(dashboard)
add_subdirectory(files)

remora_library(remora_cli
  PUBLIC
  remora_cli_base
  remora_cli_capture
  remora_cli_setup
  remora_cli_hooks
  remora_cli_dashboard
  remora_cli_files
)
remora_client_program(remora remora_cli)
add_dependencies(remora remora-ui)
