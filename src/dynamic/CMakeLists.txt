file(READ ${PROJECT_SOURCE_DIR}/conformance/tandem.json known_answers)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/conformance/tandem.json)
file(CONFIGURE OUTPUT known_answers_text.cpp @ONLY CONTENT [[
#include <string_view>
namespace tandem::dynamic {
std::string_view known_answers() { return R"json(@known_answers@)json"; }
}
]])

add_library(tandem_dynamic STATIC any.cpp host_device.cpp all_devices.cpp)
target_include_directories(tandem_dynamic PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tandem_dynamic PUBLIC tandem::core)

# An object library for each back end, so that only its own file is compiled its way.
function(tandem_add_device name source)
  string(TOUPPER ${name} upper)
  add_library(tandem_${name}_device OBJECT ${source})
  target_include_directories(tandem_${name}_device PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(tandem_${name}_device PRIVATE tandem::${name})
  target_sources(tandem_dynamic PRIVATE $<TARGET_OBJECTS:tandem_${name}_device>)
  target_link_libraries(tandem_dynamic INTERFACE $<LINK_ONLY:tandem::${name}>)
  target_compile_definitions(tandem_dynamic PUBLIC TANDEM_WITH_${upper})
endfunction()

if(TARGET tandem::cpu)
  tandem_add_device(cpu cpu_device.cpp)
endif()
if(TARGET tandem::cuda)
  tandem_add_device(cuda cuda_device.cu)
endif()
if(TARGET tandem::sycl)
  tandem_add_device(sycl sycl_device.cpp)
  # So that a run compiles only the kernels that it uses.
  target_link_options(tandem_dynamic INTERFACE -fsycl-device-code-split=per_kernel)
endif()

if(TANDEM_PROGRAM OR TANDEM_TESTS)
  find_package(nlohmann_json 3.10 REQUIRED)
  add_library(tandem_known_answers STATIC known_answers.cpp ${CMAKE_CURRENT_BINARY_DIR}/known_answers_text.cpp)
  target_link_libraries(tandem_known_answers PUBLIC tandem_dynamic nlohmann_json::nlohmann_json)
endif()
