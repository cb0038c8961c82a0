threebody_require(Catch2 2.13)

add_custom_target(tests)
add_custom_target(library_tests)

# A program of the tests in some folders. Those that use the same templates compile faster together.
function(threebody_add_tests folder)
  list(TRANSFORM ARGV APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_executable(test_${folder} ${sources})
  threebody_build_as_one(test_${folder})
  target_link_libraries(test_${folder} PRIVATE threebody_program Catch2::Catch2WithMain)
  target_include_directories(test_${folder} PRIVATE . ../examples)
  target_compile_definitions(test_${folder} PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
  # The level that most users of the headers build at, and quicker to compile than -O3.
  target_compile_options(test_${folder} PRIVATE $<$<CONFIG:Release>:-O2> -UNDEBUG)
  add_test(NAME ${folder} COMMAND test_${folder})
  add_dependencies(tests test_${folder})
endfunction()

threebody_add_tests(core numerics)
threebody_add_tests(faddeev)
threebody_add_tests(search ml io)
threebody_add_tests(spectral)
threebody_add_tests(extrapolate)
foreach(part faddeev search spectral extrapolate)
  target_link_libraries(test_${part} PRIVATE threebody::compiled)
endforeach()
add_dependencies(library_tests test_core test_extrapolate test_faddeev test_search test_spectral)

# `./run study`. It takes minutes, so ctest runs only its quick part, faddeev/study.cpp.
add_executable(study EXCLUDE_FROM_ALL study/main.cpp)
target_link_libraries(study PRIVATE threebody_program threebody::compiled)
target_compile_options(study PRIVATE $<$<CONFIG:Release>:-O2>)

# `./run fuzz` and package/run build these files in their own ways. This target shows them to editors and clang-tidy.
add_library(other_tests OBJECT EXCLUDE_FROM_ALL fuzz/main.cpp package/main.cpp package/poles.cpp)
threebody_build_as_one(other_tests)
target_link_libraries(other_tests PRIVATE threebody_program)
target_include_directories(other_tests PRIVATE ../examples)
add_library(package_trimer OBJECT EXCLUDE_FROM_ALL package/trimer.cpp)
target_link_libraries(package_trimer PRIVATE threebody_program threebody::compiled)

# clang-tidy reads these in place of the many files of threebody::compiled and of the command. It gets
# the solvers as header-only users do, and so also checks that they are inline.
file(GLOB solver_sources CONFIGURE_DEPENDS ../src/*/*.cpp)
add_library(solvers_as_one OBJECT EXCLUDE_FROM_ALL ${solver_sources})
threebody_build_as_one(solvers_as_one)
target_link_libraries(solvers_as_one PRIVATE threebody_program)
if(TARGET threebody)
  threebody_require(CLI11 2.1)
  get_target_property(cli_sources threebody SOURCES)
  add_library(command_as_one OBJECT EXCLUDE_FROM_ALL ${cli_sources})
  threebody_build_as_one(command_as_one)
  target_link_libraries(command_as_one PRIVATE threebody_support CLI11::CLI11)
endif()

# Each header as a file of its own. Build this target to check that they all compile alone.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include ../include/*.hpp)
add_library(headers_alone OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(headers_alone PRIVATE threebody_program)
target_compile_options(headers_alone PRIVATE -O0)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT alone/${header}.cpp CONTENT "#include <${header}>\n")
  target_sources(headers_alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp)
endforeach()

# Defines `setting` for test_cli as a script that runs the program, or else the one that an
# environment variable of that name gives. So one build of the tests can check others of the command.
function(threebody_let_tests_run setting name program)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/programs/$<CONFIG>/${name})
  file(GENERATE OUTPUT ${script} CONTENT "#!/bin/sh\nexec \"\${${setting}:-${program}}\" \"$@\"\n"
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  target_compile_definitions(test_cli PRIVATE ${setting}="${script}")
endfunction()

if(TARGET threebody)
  threebody_add_tests(cli)
  target_link_libraries(test_cli PRIVATE threebody_support)
  if(THREEBODY_SHARED)
    target_sources(test_cli PRIVATE shared/extrapolate.cpp shared/faddeev.cpp)
    target_compile_definitions(test_cli PRIVATE THREEBODY_SHARED="${THREEBODY_SHARED}")
  endif()
  add_dependencies(test_cli threebody examples figures)
  target_compile_definitions(test_cli PRIVATE THREEBODY_FIGURES="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/figures")
  threebody_let_tests_run(THREEBODY_COMMAND threebody $<TARGET_FILE:threebody>)
  get_directory_property(with_mpi DIRECTORY ../examples DEFINITION MPI_CXX_FOUND)
  if(with_mpi AND MPIEXEC_EXECUTABLE)
    threebody_let_tests_run(THREEBODY_MPIEXEC mpiexec ${MPIEXEC_EXECUTABLE})
  endif()
endif()
