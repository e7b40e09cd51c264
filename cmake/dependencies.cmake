find_package(Threads REQUIRED)
# Linked in where possible, so that a broken copy on a user's library path cannot stop depscan.
find_library(ZLIB_LIBRARY NAMES libz.a z)
find_package(ZLIB REQUIRED)

add_library(depscan_headers INTERFACE)
target_compile_definitions(depscan_headers INTERFACE FMT_HEADER_ONLY=1)

# Makes a header-only library visible through a link to its folder alone. A cross compiler must not
# see the rest of the build machine's include folder.
function(depscan_use_header_folder folder header)
  find_path(DEPSCAN_${folder}_INCLUDE ${folder}/${header} REQUIRED CMAKE_FIND_ROOT_PATH_BOTH
            PATHS /usr/include /usr/local/include)
  set(headers ${PROJECT_BINARY_DIR}/third-party)
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${DEPSCAN_${folder}_INCLUDE}/${folder} ${headers}/${folder} SYMBOLIC COPY_ON_ERROR)
  target_include_directories(depscan_headers SYSTEM INTERFACE ${headers})
endfunction()

# These two ship no CMake package.
depscan_use_header_folder(protozero pbf_reader.hpp)
depscan_use_header_folder(rapidxml rapidxml.hpp)

if(CMAKE_CROSSCOMPILING)
  depscan_use_header_folder(CLI CLI.hpp)
  depscan_use_header_folder(fmt format.h)
  depscan_use_header_folder(nlohmann json.hpp)
else()
  find_package(CLI11 2.1 REQUIRED)
  find_package(fmt 8 REQUIRED)
  find_package(nlohmann_json 3.9 REQUIRED)
  target_link_libraries(depscan_headers INTERFACE CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json)
endif()

# Those for tars and AppImages. A build without them refuses such files, and --version says so.
set(archive_libraries "")
set(squashfs_libraries "")
if(CMAKE_CROSSCOMPILING)
  if(DEPSCAN_FETCH_SOURCES)
    execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/fetch-sources)
  endif()
  if(EXISTS ${PROJECT_SOURCE_DIR}/.deps/sources/.complete)
    include(cmake/archives-from-source.cmake)
    set(archive_libraries $<BUILD_INTERFACE:source_libarchive>)
  endif()
else()
  # Sets RESULT to the libraries, linked in where possible, or leaves it empty if one of them is absent.
  function(depscan_find_libraries result)
    foreach(name IN LISTS ARGN)
      find_library(DEPSCAN_${name}_LIBRARY NAMES lib${name}.a ${name})
      if(NOT DEPSCAN_${name}_LIBRARY)
        message(WARNING "lib${name} was not found, so this build will open fewer kinds of archives")
        return()
      endif()
      list(APPEND found ${DEPSCAN_${name}_LIBRARY})
    endforeach()
    set(${result} ${found} PARENT_SCOPE)
  endfunction()
  depscan_find_libraries(archive_libraries archive lzma bz2 zstd)
  depscan_find_libraries(squashfs_libraries squashfs lzma lz4 zstd)
endif()

if(DEPSCAN_LIEF)
  find_package(LIEF 0.17 QUIET CONFIG PATHS ${PROJECT_SOURCE_DIR}/.deps/lief)
  if(NOT LIEF_FOUND AND NOT DEPSCAN_LIEF STREQUAL "AUTO")
    message(FATAL_ERROR "LIEF 0.17 was not found; scripts/run installs it")
  endif()
  message(STATUS "LIEF reader: ${LIEF_FOUND}")
endif()
