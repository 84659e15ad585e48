remora_library(remora_cli_eval PUBLIC remora_cli_base PRIVATE re2::re2)
