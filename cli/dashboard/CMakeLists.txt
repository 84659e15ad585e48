get_filename_component(page_folder page ABSOLUTE)
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS RELATIVE ${page_folder} ${page_folder}/*)
list(FILTER page_files INCLUDE REGEX "\\.(html|css|js|svg)$")
list(TRANSFORM page_files PREPEND ${page_folder}/ OUTPUT_VARIABLE page_paths)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/page_files.cc)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${page_folder} "-DFILES=${page_files}" -DOUTPUT=${embedded}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/EmbedPage.cmake
  DEPENDS ${page_paths} EmbedPage.cmake
  VERBATIM)

remora_library(remora_dashboard PUBLIC remora_cli_eval PRIVATE remora_serving OpenSSL::Crypto)
target_sources(remora_dashboard PRIVATE ${embedded})
set_property(SOURCE ${embedded} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
remora_program(remora-ui remora_dashboard)
