threebody_require(CLI11 2.1)
threebody_require(fmt 9)

# Linux distributions and conda-forge build fmt against libstdc++, which libc++ cannot link with.
set(fmt_target fmt::fmt)
threebody_standard_library_defines(_LIBCPP_VERSION with_libcxx)
if(with_libcxx)
  set(fmt_target fmt::fmt-header-only)
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(threebody_support STATIC ${support_sources})
threebody_build_as_one(threebody_support)
# The cache knows its code by this hash. It has a file of its own, so that a change costs only a link.
set(library_folder ${PROJECT_SOURCE_DIR}/include/threebody)
set(hash_source ${CMAKE_CURRENT_BINARY_DIR}/source_hash.cpp)
file(GLOB_RECURSE library_headers CONFIGURE_DEPENDS ${library_folder}/*.hpp)
add_custom_command(OUTPUT ${hash_source} DEPENDS ${library_headers} support/hash_sources.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DHEADERS=${library_folder} -DOUTPUT=${hash_source}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/support/hash_sources.cmake)
target_sources(threebody_support PRIVATE ${hash_source})
set_source_files_properties(${hash_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(threebody_support PUBLIC .)
target_link_libraries(threebody_support PUBLIC threebody_program threebody::compiled ${fmt_target})
target_compile_definitions(threebody_support PUBLIC THREEBODY_VERSION="${PROJECT_VERSION}")

if(THREEBODY_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    target_link_libraries(threebody_support PRIVATE MPI::MPI_CXX)
    target_compile_definitions(threebody_support PRIVATE THREEBODY_WITH_MPI)
    threebody_say("uses MPI ${MPI_CXX_VERSION} from ${MPI_CXX_COMPILER}")
  else()
    threebody_say("found no MPI that works with this compiler: the command will not share work under mpirun")
  endif()
endif()

# The subcommands of each part are compiled together, and apart from the others.
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp cli/*/*.cpp)
add_executable(threebody ${cli_sources})
set_target_properties(threebody PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS cli_sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME part)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${part})
endforeach()
target_link_libraries(threebody PRIVATE threebody_support CLI11::CLI11)
install(TARGETS threebody OPTIONAL)

# Adds a program for each source, and a target that builds them all.
function(threebody_add_programs target library folder)
  add_custom_target(${target})
  foreach(source IN LISTS ARGN)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${library})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder})
    add_dependencies(${target} ${name})
  endforeach()
endfunction()

file(GLOB example_sources CONFIGURE_DEPENDS *.cpp)
threebody_add_programs(examples "threebody_program;threebody::compiled" ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  ${example_sources})

add_library(threebody_figure STATIC figures/figure.cpp figures/limit-cycles/paper.cpp)
target_link_libraries(threebody_figure PUBLIC threebody_support PRIVATE CLI11::CLI11)
target_compile_options(threebody_figure PUBLIC $<$<CONFIG:Release>:-O2>)
file(GLOB figure_sources CONFIGURE_DEPENDS figures/*/*.cpp)
list(FILTER figure_sources EXCLUDE REGEX "/paper[.]cpp$")
threebody_add_programs(figures threebody_figure ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/figures ${figure_sources})
