# The run-time layer, which C, Fortran, Python, the command line, the tests and the benchmarks share.

# NVRTC compiles from a copy of the headers inside the library, so that nothing has to be found on disk.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/tandem/*.hpp)
list(FILTER headers EXCLUDE REGEX "/include/tandem/(cpu|sycl|fill)/[^/]*$")
foreach(header script.hpp cuda/kernel_headers.hpp keyed/elementwise.hpp keyed/items.hpp)
  list(APPEND headers ${CMAKE_CURRENT_SOURCE_DIR}/${header})
endforeach()
add_custom_command(
  OUTPUT embedded_headers.cpp
  COMMAND ${CMAKE_COMMAND} "-DHEADERS=${headers}" -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake
  DEPENDS ${headers} ${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake
  VERBATIM)

add_library(tandem_runtime STATIC argument.cpp device.cpp host_device.cpp number.cpp prepare.cpp registry.cpp request.cpp rows.cpp tokens.cpp variants.cpp
                                  cuda/compiler.cpp cuda/device.cpp cuda/disk_cache.cpp embedded_headers.cpp)
target_include_directories(tandem_runtime PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tandem_runtime PUBLIC tandem::core PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(tandem_runtime PRIVATE ${TANDEM_STRICT_OPTIONS})
# Most of these files are small beside the headers that they share.
set_target_properties(tandem_runtime PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(variants.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS ${TANDEM_SCALAR_MAPS})

add_library(tandem_replay STATIC EXCLUDE_FROM_ALL replay.cpp)
target_link_libraries(tandem_replay PUBLIC tandem_runtime)
target_compile_options(tandem_replay PRIVATE ${TANDEM_SCALAR_MAPS})

if(TARGET tandem::cpu)
  target_sources(tandem_runtime PRIVATE cpu_device.cpp)
  target_link_libraries(tandem_runtime PUBLIC tandem::cpu)
  target_compile_definitions(tandem_runtime PUBLIC TANDEM_WITH_CPU)

  add_library(tandem_keyed STATIC EXCLUDE_FROM_ALL keyed/block.cpp keyed/keyed.cpp keyed/transform.cpp)
  target_link_libraries(tandem_keyed PUBLIC tandem_runtime)
  target_compile_options(tandem_keyed PRIVATE ${TANDEM_STRICT_OPTIONS} ${TANDEM_VECTORISED})
  target_compile_definitions(tandem_keyed PRIVATE TANDEM_STRICT_FLAGS)
  set_target_properties(tandem_keyed PROPERTIES UNITY_BUILD ON)
endif()

if(TANDEM_PROGRAM OR TANDEM_TESTS)
  include(precompiled/Precompiled.cmake)

  find_package(nlohmann_json 3.10 REQUIRED)
  file(READ ${PROJECT_SOURCE_DIR}/conformance/tandem.json known_answers)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/conformance/tandem.json)
  file(CONFIGURE OUTPUT known_answers_text.cpp @ONLY CONTENT [[
#include <string_view>
namespace tandem::runtime {
std::string_view known_answers() { return R"json(@known_answers@)json"; }
}
]])
  add_library(tandem_known_answers STATIC known_answers.cpp ${CMAKE_CURRENT_BINARY_DIR}/known_answers_text.cpp)
  target_link_libraries(tandem_known_answers PUBLIC tandem_runtime nlohmann_json::nlohmann_json)
  target_compile_options(tandem_known_answers PRIVATE ${TANDEM_SELDOM_RUN})
endif()
