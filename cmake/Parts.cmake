# One INTERFACE target for each part of the library. They carry no warning or -march flags.
include(${CMAKE_CURRENT_LIST_DIR}/threebody-libraries.cmake)

threebody_find_for_core()
if(core_lacks)
  list(JOIN core_lacks " and " needs)
  message(FATAL_ERROR "threebody needs ${needs}")
endif()
threebody_find_for_search()
threebody_find_for_io()

# A part that lacks a library here is still installed: its user may have that library.
set(threebody_parts "")
macro(threebody_add_part name)
  add_library(threebody_${name} INTERFACE)
  set_target_properties(threebody_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(threebody_${name} INTERFACE ${ARGN})
  list(APPEND threebody_parts ${name})
  if(${name}_lacks)
    threebody_why_off(${name} reason)
    threebody_say("${reason}")
  else()
    add_library(threebody::${name} ALIAS threebody_${name})
  endif()
endmacro()

# An installed copy looks for the extras again, with the compiler of its user.
threebody_add_part(threebody Boost::headers Eigen3::Eigen $<BUILD_INTERFACE:${core_extras}>)
target_compile_features(threebody_threebody INTERFACE cxx_std_20)
target_include_directories(threebody_threebody INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

threebody_add_part(faddeev threebody_threebody)
threebody_add_part(spectral threebody_threebody)
threebody_add_part(ml threebody_threebody)
threebody_add_part(extrapolate threebody_ml threebody_faddeev)
threebody_add_part(search threebody_ml xtensor)
threebody_add_part(io threebody_search nlohmann_json::nlohmann_json $<BUILD_INTERFACE:${io_extras}>)

threebody_add_compiled(${PROJECT_SOURCE_DIR}/src)
