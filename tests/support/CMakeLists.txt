remora_library(remora_test_support PUBLIC remora_common GTest::gmock)
