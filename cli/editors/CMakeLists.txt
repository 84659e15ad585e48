remora_library(remora_cli_editors PUBLIC remora_cli_transcripts remora_cli_documents PRIVATE re2::re2)

# The plug-in, as a string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS opencode_plugin.js)
file(READ opencode_plugin.js plugin)
file(CONFIGURE OUTPUT opencode_plugin.inc CONTENT "R\"js(@plugin@)js\"\n" @ONLY)
target_include_directories(remora_cli_editors PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
