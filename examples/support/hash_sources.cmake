# cmake -DHEADERS=include/threebody -DOUTPUT=source_hash.cpp -P hash_sources.cmake
#
# Defines support::source_hash() from the headers on which a cached file can depend. That is all of
# them but spectral/ and the readers of tables and arrays.

file(GLOB_RECURSE headers RELATIVE ${HEADERS} ${HEADERS}/*.hpp)
set(digests "")
foreach(header IN LISTS headers)
  if(NOT header MATCHES "^(spectral|io)/" OR header MATCHES "^io/.*_file[.]hpp$")
    file(SHA256 ${HEADERS}/${header} digest)
    string(APPEND digests "${header} ${digest}\n")
  endif()
endforeach()
string(SHA256 hash "${digests}")
file(WRITE ${OUTPUT} "namespace support {\nconst char* source_hash() { return \"${hash}\"; }\n}\n")
