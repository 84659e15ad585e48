remora_test(shim_test remora_shim)
add_dependencies(shim_test remora-index)
target_compile_definitions(shim_test PRIVATE REMORA_BIN_DIR="$<TARGET_FILE_DIR:remora-index>")
