# Writes OUTPUT, the source that defines page_files.h from FILES in FOLDER.

set(entries "")
foreach(name IN LISTS FILES)
  file(READ ${FOLDER}/${name} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "    {\"/${name}\", \"${bytes}\"sv},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"cli/dashboard/page_files.h\"

namespace remora::cli::dashboard {

using std::literals::operator\"\"sv;

constexpr PageFile kFiles[] = {
${entries}};

std::span<const PageFile> PageFiles() { return kFiles; }

}  // namespace remora::cli::dashboard
")
