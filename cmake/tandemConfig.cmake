include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/tandemTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/TandemDevices.cmake)
