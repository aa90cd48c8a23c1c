# A program that writes each distribution's functions for C, Fortran and Python from its description.
add_executable(tandem_generator main.cpp)
target_include_directories(tandem_generator PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tandem_generator PRIVATE tandem::core)
target_compile_options(tandem_generator PRIVATE ${TANDEM_SELDOM_RUN})

# Any further argument is a template, in which the program replaces the marks.
function(tandem_generate what output)
  add_custom_command(OUTPUT ${output} COMMAND tandem_generator ${what} ${output} ${ARGN} DEPENDS tandem_generator ${ARGN} VERBATIM)
endfunction()

if(PROJECT_IS_TOP_LEVEL)
  add_custom_target(manual COMMAND tandem_generator manual ${PROJECT_SOURCE_DIR}/docs/distributions.md VERBATIM)
endif()
