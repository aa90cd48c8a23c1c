# Only Highway's headers are used, so users of tandem::cpu need nothing of it.
set(TANDEM_HIGHWAY_REPOSITORY https://github.com/google/highway.git CACHE STRING "Where to fetch Highway if it is not installed")
set(fetched ${CMAKE_CURRENT_BINARY_DIR}/highway)
find_path(TANDEM_HIGHWAY_INCLUDE_DIR hwy/highway.h PATHS ${fetched})
if(NOT TANDEM_HIGHWAY_INCLUDE_DIR)
  # FetchContent would end the whole configuration on a machine without a network, whose other back ends work.
  execute_process(COMMAND git clone --quiet --depth 1 --branch 1.4.0 ${TANDEM_HIGHWAY_REPOSITORY} ${fetched}
                  RESULT_VARIABLE failed TIMEOUT 120 OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    message(STATUS "tandem::cpu is left out: Google Highway (libhwy-dev) is not installed, and could not be fetched")
    return()
  endif()
  set(TANDEM_HIGHWAY_INCLUDE_DIR ${fetched} CACHE PATH "" FORCE)
endif()

add_library(tandem_cpu STATIC baseline.cpp categorical.cpp cores.cpp dispatch.cpp drivers.cpp rows.cpp sum.cpp threads.cpp tiles.cpp whole_order.cpp)
add_library(tandem::cpu ALIAS tandem_cpu)
# By name, since finding Threads fails in a project that has enabled only CUDA or Fortran.
target_link_libraries(tandem_cpu PUBLIC tandem::core PRIVATE pthread ${CMAKE_DL_LIBS})
# Most of these files are small beside the headers that they share.
set_target_properties(tandem_cpu PROPERTIES EXPORT_NAME cpu UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(baseline.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS ${TANDEM_SCALAR_MAPS})

target_compile_options(tandem_cpu PRIVATE ${TANDEM_STRICT_OPTIONS})

# In a build with sanitizers, these two checks would make the vector kernels take many minutes to compile.
set(unchecked -fno-sanitize=pointer-overflow $<$<CXX_COMPILER_ID:GNU>:-fno-sanitize-address-use-after-scope>)

function(tandem_add_loops name)
  add_library(tandem_${name}_loops OBJECT loops.cpp)
  target_link_libraries(tandem_${name}_loops PRIVATE tandem::core)
  target_compile_options(tandem_${name}_loops PRIVATE ${TANDEM_STRICT_OPTIONS} ${TANDEM_VECTORISED} -fno-lto ${ARGN})
  target_compile_definitions(tandem_${name}_loops PRIVATE TANDEM_LOOPS=${name}_loops TANDEM_STRICT_FLAGS NDEBUG)
  target_sources(tandem_cpu PRIVATE $<TARGET_OBJECTS:tandem_${name}_loops>)
endfunction()

tandem_add_loops(baseline)

function(tandem_add_kernels name vector_bytes sweep_chunks)
  add_library(tandem_${name} OBJECT vector.cpp)
  target_link_libraries(tandem_${name} PRIVATE tandem::core)
  target_include_directories(tandem_${name} SYSTEM PRIVATE ${TANDEM_HIGHWAY_INCLUDE_DIR})
  target_compile_options(tandem_${name} PRIVATE ${TANDEM_STRICT_OPTIONS} ${unchecked} -fno-lto ${ARGN})
  target_compile_definitions(tandem_${name} PRIVATE TANDEM_KERNELS=${name}_kernels TANDEM_VECTOR_BYTES=${vector_bytes}
                                                    TANDEM_SWEEP_CHUNKS=${sweep_chunks} NDEBUG)
  target_sources(tandem_cpu PRIVATE $<TARGET_OBJECTS:tandem_${name}>)
  tandem_add_loops(${name} ${ARGN})
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Alignment makes a loop's speed depend less on where the linker puts it. Without the other flags, g++ undoes the interleaving of a map's vectors.
  set(tuning -mtune=generic -falign-functions=64 -falign-loops=64 "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter;-fschedule-insns;-fsched-pressure>")
  tandem_add_kernels(avx2 32 16 -march=haswell -maes ${tuning})
  tandem_add_kernels(avx512 64 16 -march=skylake-avx512 ${tuning})
  target_compile_definitions(tandem_cpu PRIVATE TANDEM_X86_KERNELS)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  tandem_add_kernels(neon 16 8 -march=armv8-a+crypto)
  target_compile_definitions(tandem_cpu PRIVATE TANDEM_ARM_KERNELS)
endif()
