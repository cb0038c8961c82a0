include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_DATADIR}/cmake/threebody)
install(DIRECTORY include/threebody TYPE INCLUDE)
foreach(part IN LISTS threebody_parts)
  install(TARGETS threebody_${part} EXPORT ${part})
  install(EXPORT ${part} NAMESPACE threebody:: FILE ${part}-targets.cmake DESTINATION ${config_dir})
endforeach()
write_basic_package_version_file(threebody-config-version.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/threebody-config.cmake cmake/threebody-libraries.cmake
  ${PROJECT_BINARY_DIR}/threebody-config-version.cmake DESTINATION ${config_dir})
install(DIRECTORY src DESTINATION ${config_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/threebody)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME threebody-${PROJECT_VERSION})
  set(CPACK_SOURCE_IGNORE_FILES "/build/;/[.]git/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
