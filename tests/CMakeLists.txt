find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(support)
add_subdirectory(unit/common)
add_subdirectory(unit/embed)
add_subdirectory(unit/search)
add_subdirectory(unit/service)
add_subdirectory(unit/shim)
