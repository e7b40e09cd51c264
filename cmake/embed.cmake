# Makes a source file that has each text file of src/knowledge/generated as a function of its name.
function(depscan_embed_tables result)
  file(GLOB tables CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/knowledge/generated/*.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
  foreach(table IN LISTS tables)
    cmake_path(GET table STEM name)
    file(READ ${table} content)
    string(APPEND functions "std::string_view ${name}() { return R\"table(${content})table\"sv; }\n")
  endforeach()
  set(source ${PROJECT_BINARY_DIR}/generated_tables.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "knowledge/generated_tables.hpp"
namespace depscan::knowledge::generated {
using namespace std::string_view_literals;
@functions@}  // namespace depscan::knowledge::generated
]])
  set(${result} ${source} PARENT_SCOPE)
endfunction()
