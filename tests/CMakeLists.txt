find_package(Catch2 REQUIRED)
threebody_require_version(Catch2 "${Catch2_VERSION}" 2.13)

add_custom_target(tests)

# One program for each folder of tests.
function(threebody_add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE threebody_program Catch2::Catch2WithMain ${ARGN})
  target_include_directories(test_${folder} PRIVATE .)
  target_compile_definitions(test_${folder} PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
  # The level that most users of the headers build at, and quicker to compile than -O3.
  target_compile_options(test_${folder} PRIVATE $<$<CONFIG:Release>:-O2> -UNDEBUG)
  add_test(NAME ${folder} COMMAND test_${folder})
  add_dependencies(tests test_${folder})
endfunction()

threebody_add_tests(core)
