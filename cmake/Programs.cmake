# Settings for this project's own programs. Users of the headers get none of them.

if(io_lacks)
  list(JOIN io_lacks " and " needs)
  message(FATAL_ERROR "The command, the examples, the tests and the benchmarks need ${needs}")
endif()

macro(threebody_require name least)
  set(needs "")
  threebody_find(needs ${name} ${least})
  if(needs)
    message(FATAL_ERROR "threebody's programs need ${needs}")
  endif()
endmacro()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(threebody_warnings INTERFACE)
target_compile_options(threebody_warnings INTERFACE -Wall -Wextra -Wpedantic -Wshadow)

# -march changes Eigen's alignment, so all the files of one program must agree on it.
add_library(threebody_program INTERFACE)
target_link_libraries(threebody_program INTERFACE threebody::io threebody_warnings)
if(THREEBODY_NATIVE)
  target_compile_options(threebody_program INTERFACE -march=native)
endif()
# These kernels of Eigen 5 are slow to compile, and the second draws hundreds of false warnings from g++ 15.
target_compile_definitions(threebody_program INTERFACE
  EIGEN_USE_AVX512_GEMM_KERNELS=0 EIGEN_USE_AVX512_TRSM_KERNELS=0)

target_link_libraries(threebody_compiled PRIVATE $<BUILD_INTERFACE:threebody_program>)

# Most of a file's time goes into Eigen, Boost and CLI11, so the files of a target are compiled together.
function(threebody_build_as_one target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
endfunction()
