set(header ${CMAKE_CURRENT_BINARY_DIR}/include/tandem/c_distributions.h)
tandem_generate(c_header ${header})
tandem_generate(c_source ${CMAKE_CURRENT_BINARY_DIR}/c_distributions.c)

add_library(tandem_c SHARED c_api.cpp c_distributions.c ${header})
add_library(tandem::c ALIAS tandem_c)
target_include_directories(tandem_c PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(tandem_c PRIVATE tandem_runtime)
target_compile_options(tandem_c PRIVATE -O2)
# Only the C functions are visible, so a program may link another version of the C++ library beside this one.
target_link_options(tandem_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(tandem_c PROPERTIES EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                          CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
