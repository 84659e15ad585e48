remora_test(client_test remora_client)
add_dependencies(client_test remora-index)
target_compile_definitions(client_test PRIVATE REMORA_BIN_DIR="$<TARGET_FILE_DIR:remora-index>")
