find_package(Catch2 REQUIRED)
threebody_require_version(Catch2 "${Catch2_VERSION}" 2.13)

add_custom_target(tests)

# One program for each folder of tests.
function(threebody_add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE threebody_program Catch2::Catch2WithMain ${ARGN})
  target_include_directories(test_${folder} PRIVATE . ../examples)
  target_compile_definitions(test_${folder} PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
  # The level that most users of the headers build at, and quicker to compile than -O3.
  target_compile_options(test_${folder} PRIVATE $<$<CONFIG:Release>:-O2> -UNDEBUG)
  add_test(NAME ${folder} COMMAND test_${folder})
  add_dependencies(tests test_${folder})
endfunction()

threebody_add_tests(core)
threebody_add_tests(ml)
threebody_add_tests(search)
threebody_add_tests(io)
threebody_add_tests(extrapolate)

# Each header as a file of its own. Build this target to check that they all compile alone.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include ../include/*.hpp)
add_library(headers_alone OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(headers_alone PRIVATE threebody_program)
target_compile_options(headers_alone PRIVATE -O0)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT alone/${header}.cpp CONTENT "#include <${header}>\n")
  target_sources(headers_alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp)
endforeach()

if(TARGET threebody)
  threebody_add_tests(cli threebody_support)
  add_dependencies(test_cli threebody examples figures)
  target_compile_definitions(test_cli PRIVATE THREEBODY_COMMAND="$<TARGET_FILE:threebody>"
    THREEBODY_FIGURES="$<TARGET_FILE_DIR:pole_counts>")
  get_directory_property(with_mpi DIRECTORY ../examples DEFINITION MPI_CXX_FOUND)
  if(with_mpi AND MPIEXEC_EXECUTABLE)
    target_compile_definitions(test_cli PRIVATE THREEBODY_MPIEXEC="${MPIEXEC_EXECUTABLE}")
  endif()
endif()
