tandem_generate(fortran ${CMAKE_CURRENT_BINARY_DIR}/tandem.f90 ${CMAKE_CURRENT_SOURCE_DIR}/tandem.f90.in)

add_library(tandem_fortran STATIC ${CMAKE_CURRENT_BINARY_DIR}/tandem.f90)
add_library(tandem::fortran ALIAS tandem_fortran)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
file(MAKE_DIRECTORY ${modules})
target_include_directories(tandem_fortran INTERFACE $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tandem/fortran>)
target_link_libraries(tandem_fortran PUBLIC tandem_c)
set_target_properties(tandem_fortran PROPERTIES EXPORT_NAME fortran Fortran_MODULE_DIRECTORY ${modules})
