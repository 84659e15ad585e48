remora_test(faults_test remora_consolidation remora_memory SQLite::SQLite3)
