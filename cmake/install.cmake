# The installed tree holds no path of its own, so it can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS clew clew_static EXPORT clew-targets)
install(DIRECTORY include/clew TYPE INCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs editors examples TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/clew)
install(EXPORT clew-targets NAMESPACE clew:: FILE clew-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(clew-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/clew-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_includes ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN dependency_names " -l" pc_dependencies)
configure_file(cmake/clew.pc.in clew.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/clew.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(CLEW_BUILD_COMMAND)
  install(TARGETS clew_command)
  file(RELATIVE_PATH link_target ${CMAKE_INSTALL_FULL_LIBEXECDIR}/clew ${CMAKE_INSTALL_FULL_BINDIR}/clew)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
  foreach(tool addr2line llvm-symbolizer)
    file(CREATE_LINK ${link_target} ${PROJECT_BINARY_DIR}/links/${tool} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/links/${tool} DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/clew)
  endforeach()
endif()
