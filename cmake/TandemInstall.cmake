# The installed package may be moved: every path in it is relative.
include(CMakePackageConfigHelpers)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/tandem)
install(DIRECTORY include/tandem TYPE INCLUDE)
install(TARGETS tandem_core EXPORT tandem)
if(TARGET tandem_cpu)
  install(TARGETS tandem_cpu EXPORT tandem)
  set(libraries "-L\${prefix}/${CMAKE_INSTALL_LIBDIR} -ltandem_cpu -pthread")
endif()
install(EXPORT tandem NAMESPACE tandem:: FILE tandemTargets.cmake DESTINATION ${package})

write_basic_package_version_file(tandemConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/tandemConfig.cmake cmake/TandemDevices.cmake ${PROJECT_BINARY_DIR}/tandemConfigVersion.cmake DESTINATION ${package})

file(RELATIVE_PATH to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(cmake/tandem.pc.in tandem.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tandem.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES LICENSE TYPE DOC)
