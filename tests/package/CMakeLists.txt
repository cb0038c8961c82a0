# A user's project. It fetches threebody from THREEBODY_URL, or else finds an installed copy.
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES CXX)

if(THREEBODY_URL)
  include(FetchContent)
  FetchContent_Declare(threebody GIT_REPOSITORY ${THREEBODY_URL} GIT_TAG ${THREEBODY_TAG})
  FetchContent_MakeAvailable(threebody)
  if(TARGET tests OR TARGET threebody)
    message(FATAL_ERROR "As a subproject, threebody must add no tests or examples")
  endif()
else()
  find_package(threebody 0.1 REQUIRED COMPONENTS ${THREEBODY_PARTS})
endif()

add_executable(user main.cpp poles.cpp)
list(TRANSFORM THREEBODY_PARTS PREPEND threebody::)
target_link_libraries(user PRIVATE threebody::threebody ${THREEBODY_PARTS})
target_compile_options(user PRIVATE -Wall -Wextra -Wpedantic -Werror)
