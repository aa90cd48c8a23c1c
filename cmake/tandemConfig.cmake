include(${CMAKE_CURRENT_LIST_DIR}/tandemTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/TandemDevices.cmake)

# The components are the targets' names: core, cpu, cuda, hip, sycl, c and fortran.
foreach(tandem_component IN LISTS tandem_FIND_COMPONENTS)
  set(tandem_${tandem_component}_FOUND FALSE)
  if(TARGET tandem::${tandem_component})
    set(tandem_${tandem_component}_FOUND TRUE)
  elseif(tandem_FIND_REQUIRED_${tandem_component})
    set(tandem_FOUND FALSE)
    set(tandem_NOT_FOUND_MESSAGE "it has no component ${tandem_component} here")
  endif()
endforeach()
