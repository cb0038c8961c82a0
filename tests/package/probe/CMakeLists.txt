# A user's project that is only configured. It adds threebody from SOURCE, or else finds an installed
# copy with the arguments FIND. It lists the parts that it got, and fails if anything else has changed.
cmake_minimum_required(VERSION 3.21)
project(probe VERSION 1 LANGUAGES CXX)

# The variables that are not in the cache, with their values, and those in it that steer a project.
function(take_stock result)
  get_directory_property(names VARIABLES)
  # The first are find_package's documented results, and the others are this function's own.
  list(FILTER names EXCLUDE REGEX "^threebody_(FOUND|[a-z]+_FOUND|VERSION.*|CONFIG|CONSIDERED_.*)$")
  list(FILTER names EXCLUDE REGEX "^(ARG.*|CMAKE_CURRENT_FUNCTION.*|result|before)$")
  foreach(name IN LISTS names)
    if(NOT DEFINED CACHE{${name}} OR name MATCHES "^CMAKE_INSTALL_|^Boost_NO")
      string(REPLACE ";" "," value "${${name}}")
      list(APPEND stock "${name}=${value}")
    endif()
  endforeach()
  set(${result} "${stock}" PARENT_SCOPE)
endfunction()

if(OWN_BOOST)
  add_library(Boost::headers INTERFACE IMPORTED)
  target_include_directories(Boost::headers INTERFACE ${OWN_BOOST})
endif()

take_stock(before)
if(SOURCE)
  add_subdirectory(${SOURCE} threebody)
else()
  find_package(threebody 0.1 REQUIRED ${FIND})
  # Projects with several folders often ask twice.
  find_package(threebody 0.1 REQUIRED ${FIND})
endif()
take_stock(after)

list(REMOVE_ITEM after ${before})
if(POLICY CMP0167)
  cmake_policy(GET CMP0167 state)
  list(APPEND after ${state})
endif()
if(after)
  message(FATAL_ERROR "threebody leaked ${after}")
endif()

# Linking a part makes CMake check the targets behind it.
add_executable(user ../main.cpp ../poles.cpp)
foreach(part threebody faddeev spectral ml extrapolate search io)
  if(TARGET threebody::${part})
    target_link_libraries(user PRIVATE threebody::${part})
    string(APPEND parts " ${part}")
  endif()
  if(part IN_LIST FIND)
    string(APPEND answers " ${part}=${threebody_${part}_FOUND}")
  endif()
endforeach()
message(STATUS "Parts:${parts}. Found:${answers}.")
