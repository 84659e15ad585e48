remora_library(remora_test_support PUBLIC remora_common GTest::gmock)
set_property(SOURCE temp_postgres.cc PROPERTY COMPILE_DEFINITIONS
  REMORA_POSTGRES_SCRIPT="${PROJECT_SOURCE_DIR}/tests/e2e/harness/postgres.py")
