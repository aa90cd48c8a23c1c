find_package(CLI11 2.1 REQUIRED)
add_executable(tandem main.cpp check.cpp generate.cpp output.cpp)
target_link_libraries(tandem PRIVATE tandem_known_answers CLI11::CLI11)
target_compile_definitions(tandem PRIVATE TANDEM_VERSION="${PROJECT_VERSION}")
# Only generate.cpp has loops of its own. The other files share most of their headers.
target_compile_options(tandem PRIVATE ${TANDEM_SELDOM_RUN})
set_target_properties(tandem PROPERTIES UNITY_BUILD ON)
set_source_files_properties(generate.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
install(TARGETS tandem)
