# cmake -DROOT=FOLDER -DARROWS=FILE -P CheckIncludes.cmake
# Each line of FILE names a folder under ROOT, and then the others that it may include.
cmake_minimum_required(VERSION 3.24)

file(STRINGS ${ARROWS} lines)
foreach(line IN LISTS lines)
  string(REPLACE " " ";" allowed "${line}")
  list(GET allowed 0 own)
  file(GLOB sources RELATIVE ${ROOT} ${ROOT}/${own}/*.cc ${ROOT}/${own}/*.h)
  foreach(source IN LISTS sources)
    file(STRINGS ${ROOT}/${source} includes REGEX "^#include \"")
    foreach(include IN LISTS includes)
      string(REGEX REPLACE "^#include \"([^\"]*)/[^/\"]*\".*" "\\1" folder "${include}")
      if(folder STREQUAL remora/v1)  # The generated messages.
        set(folder proto)
      endif()
      if(NOT folder IN_LIST allowed AND NOT (own MATCHES "^tests/" AND folder MATCHES "^tests/"))
        message(SEND_ERROR "${source} includes from ${folder}/, which ${own}/ does not link")
      endif()
    endforeach()
  endforeach()
endforeach()
