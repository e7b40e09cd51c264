# A tree that works wherever it is moved. Every shared library but the C library goes into lib/depscan, so
# that neither the checkout nor a user's LD_LIBRARY_PATH matters to it.
include(CMakePackageConfigHelpers)

set(private_libraries ${CMAKE_INSTALL_LIBDIR}/depscan)
if(TARGET depscan_lief)
  # One RPATH serves the build tree too, with its second entry. CMake pads one that it must rewrite with an
  # empty entry, which would load libraries from the current folder: often the one that is being scanned.
  get_target_property(lief_file LIEF::LIEF LOCATION)
  cmake_path(GET lief_file PARENT_PATH lief_folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lief)
  file(CREATE_LINK ${lief_folder} ${PROJECT_BINARY_DIR}/lief/needed SYMBOLIC)
  file(RELATIVE_PATH from_program /${CMAKE_INSTALL_BINDIR} /${private_libraries})
  target_compile_definitions(depscan PRIVATE DEPSCAN_LIEF_FOLDER="${from_program}")
  set_target_properties(depscan_lief PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/needed")
  set_target_properties(depscan depscan_lief PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS depscan_lief RUNTIME_DEPENDENCY_SET carried DESTINATION ${private_libraries})
  install(RUNTIME_DEPENDENCY_SET carried DESTINATION ${private_libraries}
          PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")

  # A client of the static library links to the carried LIEF, under the name that a loader asks for.
  cmake_path(GET lief_file FILENAME lief_name)
  target_link_libraries(depscan_library INTERFACE
    $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${private_libraries}/${lief_name}>)
  target_link_options(depscan_library INTERFACE $<INSTALL_INTERFACE:LINKER:--disable-new-dtags>)
endif()
install(TARGETS depscan)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/depscan)
install(TARGETS depscan_library EXPORT depscan-targets)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT depscan-targets NAMESPACE depscan:: DESTINATION ${package_folder})
write_basic_package_version_file(depscan-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES packaging/depscan-config.cmake ${PROJECT_BINARY_DIR}/depscan-config-version.cmake
        DESTINATION ${package_folder})

configure_file(packaging/depscan.1 depscan.1 @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/depscan.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.bash RENAME depscan
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES packaging/completion.zsh RENAME _depscan DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME depscan-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The depscan maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Walks the dependencies of a DLL, EXE, .so or .dylib as the real loader would, without
running it, and reports what is missing or mismatched, with a cause and a fix.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS patchelf)
include(CPack)
