# Finds the libraries of each part, both for this project and for an installed copy. All is done in
# functions, so that no variable of ours or of a library reaches the user's project.
cmake_policy(VERSION 3.15...3.27)
# conda-forge's Boost headers come without a CMake config, so they need CMake's own module.
if(POLICY CMP0167)
  cmake_policy(SET CMP0167 OLD)
endif()

function(threebody_say text)
  if(NOT threebody_FIND_QUIETLY)
    message(STATUS "threebody ${text}")
  endif()
endfunction()

# Finds a package and sets <name>_VERSION. If it is missing or too old, adds a phrase that says so
# to the list named by `lacks`. Further arguments go to find_package.
function(threebody_find lacks name least)
  # Asked for a version, find_package passes over a newer copy on the prefix path without a word.
  find_package(${name} QUIET ${ARGN})
  set(version "${${name}_VERSION}")
  set(place "${${name}_DIR}")
  if(name STREQUAL "Boost")
    set(place "${Boost_INCLUDE_DIR}")
  endif()

  if(NOT ${name}_FOUND)
    list(APPEND ${lacks} "${name} ${least} or later (found none)")
  elseif(version VERSION_LESS least)
    list(APPEND ${lacks} "${name} ${least} or later (found ${version} in ${place})")
  else()
    threebody_say("uses ${name} ${version} from ${place}")
  endif()
  set(${lacks} "${${lacks}}" PARENT_SCOPE)
  set(${name}_VERSION "${version}" PARENT_SCOPE)
endfunction()

# Whether the standard library defines a macro, with the present compiler and flags.
function(threebody_standard_library_defines macro result)
  include(CheckCXXSymbolExists)
  set(CMAKE_CXX_STANDARD 17)
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_symbol_exists(${macro} charconv threebody_has_macro)
  set(${result} "${threebody_has_macro}" PARENT_SCOPE)
  unset(threebody_has_macro CACHE)
endfunction()

# The next three set <part>_lacks to a list of what is missing, and <part>_extras to the targets that
# the part should link with this compiler.

function(threebody_find_for_core)
  set(core_lacks "")
  set(Boost_NO_BOOST_CMAKE ON)
  if(TARGET Boost::headers)
    # The user has chosen a Boost already.
    get_target_property(BOOST_INCLUDEDIR Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
  endif()
  # CMake reaches the other libraries of an active environment through PATH, but not this one.
  list(PREPEND CMAKE_SYSTEM_PREFIX_PATH $ENV{CONDA_PREFIX})
  threebody_find(core_lacks Boost 1.74 MODULE)
  threebody_find(core_lacks Eigen3 3.4 CONFIG)
  set(core_lacks "${core_lacks}" PARENT_SCOPE)

  set(core_extras "" PARENT_SCOPE)
  if(NOT DEFINED THREEBODY_OPENMP OR THREEBODY_OPENMP)
    find_package(OpenMP QUIET COMPONENTS CXX)
    if(OpenMP_CXX_FOUND)
      set(core_extras OpenMP::OpenMP_CXX PARENT_SCOPE)
    else()
      threebody_say("runs on one thread: OpenMP was not found")
    endif()
  endif()
endfunction()

function(threebody_find_for_search)
  set(search_lacks "")
  threebody_find(search_lacks xtensor 0.24)
  set(search_lacks "${search_lacks}" PARENT_SCOPE)
endfunction()

# Call it after the last one, as io is built on search.
function(threebody_find_for_io)
  set(io_lacks "${search_lacks}")
  threebody_find(io_lacks nlohmann_json 3.11)
  set(io_extras "" PARENT_SCOPE)
  threebody_standard_library_defines(__cpp_lib_to_chars reads_doubles)
  if(NOT reads_doubles)
    threebody_find(io_lacks FastFloat 3.9)
    set(io_extras FastFloat::fast_float PARENT_SCOPE)
  endif()
  set(io_lacks "${io_lacks}" PARENT_SCOPE)
endfunction()

function(threebody_why_off part result)
  list(JOIN ${part}_lacks " and " needs)
  set(${result} "leaves out ${part}, which needs ${needs}" PARENT_SCOPE)
endfunction()

# threebody::compiled has the heavy solvers of the parts that are there. It is built in the user's
# project, when a target links it, so that it gets the same compiler, libraries and -march.
function(threebody_add_compiled folder)
  if(NOT TARGET threebody_compiled)
    add_library(threebody_compiled STATIC EXCLUDE_FROM_ALL ${folder}/alignment.cpp)
    add_library(threebody::compiled ALIAS threebody_compiled)
    target_compile_definitions(threebody_compiled PUBLIC THREEBODY_COMPILED)
  endif()
  foreach(part faddeev spectral ml extrapolate search)
    if(TARGET threebody::${part})
      file(GLOB sources ${folder}/${part}/*.cpp)
      target_sources(threebody_compiled PRIVATE ${sources})
      target_link_libraries(threebody_compiled PUBLIC threebody::${part})
    endif()
  endforeach()
endfunction()
