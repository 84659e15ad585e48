remora_library(remora_capture PUBLIC remora_changes PRIVATE PkgConfig::re2)
