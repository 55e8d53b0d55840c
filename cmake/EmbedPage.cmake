# cmake -DFILES=list -DOUTPUT=file.cpp -P EmbedPage.cmake
#
# Writes page_files() of daemon/http/routes/page.hpp, with each file as a raw string.
set(entries "")
foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(APPEND entries "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"daemon/http/routes/page.hpp\"

std::span<const cutwater::daemon::PageFile> cutwater::daemon::page_files() {
  static constexpr PageFile files[] = {
${entries}  };
  return files;
}
")
