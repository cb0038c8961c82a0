# One INTERFACE target for each part of the library. They carry no warning or -march flags.

# Asked for a version, find_package passes over a newer copy on the prefix path without a word.
function(threebody_require_version name found least)
  if(found VERSION_LESS least)
    message(FATAL_ERROR "threebody needs ${name} ${least} or later, but found ${found}")
  endif()
  message(STATUS "threebody uses ${name} ${found}")
endfunction()

set(threebody_parts "")
macro(threebody_add_part name)
  add_library(threebody_${name} INTERFACE)
  add_library(threebody::${name} ALIAS threebody_${name})
  set_target_properties(threebody_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(threebody_${name} INTERFACE ${ARGN})
  list(APPEND threebody_parts ${name})
endmacro()

# conda-forge's Boost headers come without a CMake config, so use CMake's own module.
if(POLICY CMP0167)
  cmake_policy(SET CMP0167 OLD)
endif()
set(Boost_NO_BOOST_CMAKE ON)
find_package(Boost REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
threebody_require_version(Boost "${Boost_VERSION_STRING}" 1.74)
threebody_require_version(Eigen "${Eigen3_VERSION}" 3.4)

threebody_add_part(threebody Boost::headers Eigen3::Eigen)
target_compile_features(threebody_threebody INTERFACE cxx_std_20)
target_include_directories(threebody_threebody INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(THREEBODY_OPENMP)
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    # An installed copy looks for OpenMP again, with the compiler of its user.
    target_link_libraries(threebody_threebody INTERFACE $<BUILD_INTERFACE:OpenMP::OpenMP_CXX>)
  endif()
endif()

threebody_add_part(faddeev threebody::threebody)
threebody_add_part(spectral threebody::threebody)
threebody_add_part(ml threebody::threebody)
threebody_add_part(extrapolate threebody::ml)

find_package(xtensor QUIET)
find_package(nlohmann_json QUIET)
if(xtensor_FOUND)
  threebody_require_version(xtensor "${xtensor_VERSION}" 0.24)
  threebody_add_part(search threebody::ml xtensor)
  if(nlohmann_json_FOUND)
    threebody_require_version(nlohmann_json "${nlohmann_json_VERSION}" 3.11)
    threebody_add_part(io threebody::search nlohmann_json::nlohmann_json)
  endif()
endif()
message(STATUS "threebody parts: ${threebody_parts}")
