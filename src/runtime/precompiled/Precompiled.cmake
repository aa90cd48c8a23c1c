# The kernels of SYCL and HIP for the command line and the tests. Unlike CUDA's, they are compiled ahead of time.
set(TANDEM_SAMPLERS shared CACHE STRING "The kernels of SYCL and HIP in the command line and the tests: typical, shared or all")
set(TANDEM_HIP_CARDS "" CACHE STRING "AMD's cards that `tandem check` runs on, such as gfx90a; it needs hipcc")
set(parts 8)
if(TANDEM_SAMPLERS STREQUAL typical)
  set(parts 1)
endif()
math(EXPR last_part "${parts} - 1")
set(definitions TANDEM_PARTS=${parts} TANDEM_SAMPLERS=${TANDEM_SAMPLERS})

if(TARGET tandem::sycl)
  # An object library for each, so that only these files are compiled as SYCL.
  function(tandem_add_sycl_source library name source)
    add_library(${name} OBJECT EXCLUDE_FROM_ALL precompiled/${source})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(${name} PRIVATE tandem::sycl)
    target_compile_definitions(${name} PRIVATE ${definitions} ${ARGN})
    set_target_properties(${name} PROPERTIES CXX_STANDARD 20)
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:${name}>)
  endfunction()

  tandem_add_sycl_source(tandem_runtime tandem_sycl_device sycl.cpp)
  tandem_add_sycl_source(tandem_replay tandem_sycl_replay sycl_replay.cpp)
  foreach(part RANGE ${last_part})
    tandem_add_sycl_source(tandem_runtime tandem_sycl_kernels_${part} kernels.cpp TANDEM_PART=${part})
  endforeach()
  target_link_libraries(tandem_runtime INTERFACE $<LINK_ONLY:tandem::sycl>)
  target_compile_definitions(tandem_runtime PUBLIC TANDEM_WITH_SYCL)
  # So that a run compiles only the kernels that it uses.
  target_link_options(tandem_runtime INTERFACE -fsycl-device-code-split=per_kernel)
endif()

if(TANDEM_HIP_CARDS)
  find_program(TANDEM_HIPCC hipcc HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES bin REQUIRED)
  find_library(TANDEM_HIP_RUNTIME amdhip64 HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES lib REQUIRED)
  list(TRANSFORM TANDEM_HIP_CARDS PREPEND --offload-arch= OUTPUT_VARIABLE cards)

  # CMake's own language for HIP refuses hipcc, and does not find Debian's compiler without it.
  function(tandem_add_hip_source object source)
    set(flags ${definitions} ${ARGN} NDEBUG)
    list(TRANSFORM flags PREPEND -D)
    add_custom_command(
      OUTPUT ${object}
      COMMAND ${TANDEM_HIPCC} ${cards} -std=c++20 -O2 -fPIC ${flags} -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src
              -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/precompiled/${source} -o ${object}
      DEPFILE ${object}.d
      VERBATIM)
    target_sources(tandem_runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${object})
  endfunction()

  tandem_add_hip_source(hip_device.o hip.cpp)
  foreach(part RANGE ${last_part})
    tandem_add_hip_source(hip_kernels_${part}.o kernels.cpp TANDEM_PART=${part})
  endforeach()
  target_link_libraries(tandem_runtime PRIVATE ${TANDEM_HIP_RUNTIME})
  target_compile_definitions(tandem_runtime PUBLIC TANDEM_WITH_HIP)
endif()
