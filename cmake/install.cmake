# The libraries, the headers, a CMake package and a pkg-config file. All of it can be moved after installing.
include(CMakePackageConfigHelpers)

install(TARGETS banp_shared banp_static EXPORT banp)
install(DIRECTORY include/banp TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/banp)
write_basic_package_version_file(banpConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT banp NAMESPACE banp:: FILE banpConfig.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/banpConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH path_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN static_flags " " private_flags)
configure_file(cmake/banp.pc.in banp.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/banp.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
