# Tests with "Slow" in their names belong to the full tier. All run from the project's root.
find_package(GTest REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
add_library(test_support STATIC support/model.cpp support/plain_token.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC tandem_known_answers tandem_replay GTest::gtest_main OpenSSL::Crypto)
target_compile_options(test_support PRIVATE -fno-fast-math -ffp-contract=off)

# The suite reaches every back end through the run-time layer, so its own code need not be fast.
add_library(suite OBJECT suite/huge_test.cpp suite/known_answers_test.cpp suite/per_element_test.cpp suite/permutation_test.cpp
                         suite/property_test.cpp suite/rows_test.cpp suite/slice_test.cpp suite/torch_test.cpp)
target_link_libraries(suite PRIVATE test_support)
target_compile_options(suite PRIVATE ${TANDEM_SELDOM_RUN})
set_target_properties(suite PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# The other tests draw on the host too. With -Os they compile three times as fast as with -O2, and run nearly as fast.
# Kernels keep their optimisation, and tests/programs/test_compilers.py has the host's draws under the other flags.
set(for_size_cpu -Os)
set(for_size_cuda -Xcompiler=-Os)
set(for_size_sycl "SHELL:-Xarch_host -Os")

add_executable(tandem_tests host/generator_test.cpp)
target_link_libraries(tandem_tests PRIVATE suite test_support)
target_compile_options(tandem_tests PRIVATE -Os)

# Only a file that includes a back end's header is compiled that back end's way.
foreach(source cpu_test.cpp cuda_test.cu sycl_test.cpp)
  string(REGEX REPLACE "_.*" "" name ${source})
  if(TARGET tandem::${name})
    add_library(${name}_test OBJECT back_ends/${source})
    target_link_libraries(${name}_test PRIVATE test_support tandem::${name})
    target_compile_options(${name}_test PRIVATE ${for_size_${name}})
    set_target_properties(${name}_test PROPERTIES CXX_STANDARD 20)
    target_sources(tandem_tests PRIVATE $<TARGET_OBJECTS:${name}_test>)
  endif()
endforeach()

# The SYCL compiler's fast math would spoil these tests' own references.
if(NOT TARGET tandem::sycl)
  add_library(laws OBJECT host/laws_test.cpp host/count_laws_test.cpp host/real_laws_test.cpp)
  set_target_properties(laws PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)  # so that Boost is compiled once
  target_link_libraries(laws PRIVATE test_support)
  target_compile_options(laws PRIVATE -Os)
  target_link_libraries(tandem_tests PRIVATE laws)
  target_sources(tandem_tests PRIVATE host/arguments_test.cpp host/exact_test.cpp host/math_test.cpp host/orders_test.cpp host/shortcuts_test.cpp)
  set_source_files_properties(host/orders_test.cpp PROPERTIES COMPILE_OPTIONS -O2)  # it runs longer than it compiles
  target_sources(suite PRIVATE host/edges_test.cpp host/launch_test.cpp host/nvrtc_test.cpp host/philox_test.cpp host/state_io_test.cpp)

  # The tests that every distribution has, without the files that take longest to compile.
  add_executable(distribution_tests EXCLUDE_FROM_ALL)
  target_link_libraries(distribution_tests PRIVATE suite laws test_support)
endif()
if(TARGET tandem_keyed AND NOT TARGET tandem::sycl)
  target_sources(suite PRIVATE host/keyed_test.cpp)
  target_link_libraries(suite PUBLIC tandem_keyed)
endif()
if(TARGET tandem::c)
  target_sources(suite PRIVATE host/c_api_test.cpp)
  target_link_libraries(suite PUBLIC tandem::c)
endif()
if(TARGET tandem::fortran)
  add_executable(fortran_test standalone/fortran_test.f90)
  target_link_libraries(fortran_test PRIVATE tandem::fortran)
endif()

add_executable(answer_cases EXCLUDE_FROM_ALL ../tools/answer_cases.cpp)
target_link_libraries(answer_cases PRIVATE tandem_known_answers)
