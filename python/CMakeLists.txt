if(NOT TARGET tandem::cpu)
  message(FATAL_ERROR "The Python package needs tandem::cpu: install Google Highway (libhwy-dev)")
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# Finds a header that comes with a Python package.
function(tandem_find_packaged variable header package)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(u.find_spec('${package}').submodule_search_locations[0])"
                  OUTPUT_VARIABLE directory OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_path(${variable} ${header} HINTS ${directory}/include REQUIRED)
endfunction()

# DLPack has no package of its own on PyPI. Its makers ship its header in apache-tvm-ffi.
tandem_find_packaged(TANDEM_DLPACK_INCLUDE_DIR dlpack/dlpack.h tvm_ffi)
# The module works with this jaxlib and later ones, so pyproject.toml asks for the oldest that we support.
tandem_find_packaged(TANDEM_XLA_INCLUDE_DIR xla/ffi/api/ffi.h jaxlib)

set(package ${CMAKE_CURRENT_BINARY_DIR}/tandem_random)
tandem_generate(python ${package}/_described.py)
add_custom_target(tandem_python_methods DEPENDS ${package}/_described.py)

nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS native/generator_state.cpp native/gil.cpp native/keyed.cpp native/module.cpp native/output.cpp
                    native/parameter.cpp native/slices.cpp native/source.cpp native/torch_tensor.cpp native/view.cpp native/xla.cpp)
add_dependencies(_native tandem_python_methods)
target_include_directories(_native SYSTEM PRIVATE ${TANDEM_DLPACK_INCLUDE_DIR} ${TANDEM_XLA_INCLUDE_DIR})
target_link_libraries(_native PRIVATE tandem_keyed tandem_replay Python::NumPy)
set_target_properties(_native nanobind-static PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(native/module.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # it alone imports NumPy
# The C++ library goes inside, unseen. So a wheel from a new compiler loads where the system's is older, and beside
# whichever one PyTorch has loaded.
target_link_options(_native PRIVATE -static-libstdc++ LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)

if(SKBUILD)
  # Where NVIDIA's wheels put NVRTC, for CUDA 13 and for CUDA 12.
  set_target_properties(_native PROPERTIES INSTALL_RPATH "$ORIGIN/../nvidia/cu13/lib;$ORIGIN/../nvidia/cuda_nvrtc/lib")
  install(TARGETS _native LIBRARY DESTINATION tandem_random)
  install(FILES ${package}/_described.py DESTINATION tandem_random)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION tandem_random FILES_MATCHING PATTERN *.hpp)
else()
  # This directory of the build is then a place to import the package from.
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(GLOB sources CONFIGURE_DEPENDS tandem_random/*.py tandem_random/*.pyi tandem_random/jax tandem_random/torch)
  file(MAKE_DIRECTORY ${package})
  foreach(source IN LISTS sources ITEMS ${PROJECT_SOURCE_DIR}/include)
    get_filename_component(name ${source} NAME)
    file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
