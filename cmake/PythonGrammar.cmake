# Builds tree-sitter's Python grammar. Distributions do not package it, so it comes from npm.
# 0.23.6 is the last version with ABI 14, which is what Debian 12's tree-sitter reads.
set(grammar_version 0.23.6)
set(grammar_sha256 aab5b860d93dbf84b37fed532f7dacc0468ede5387d0c74911d68f964287662a)
set(TSENSOR_GRAMMAR_DIR "" CACHE PATH "A local copy of tree-sitter-python ${grammar_version}")

set(grammar_dir "${TSENSOR_GRAMMAR_DIR}")
if(NOT grammar_dir)
  set(download_dir "${PROJECT_BINARY_DIR}/tree-sitter-python")
  set(grammar_dir "${download_dir}/package")
  if(NOT EXISTS "${grammar_dir}/src/parser.c")
    file(MAKE_DIRECTORY "${download_dir}")
    execute_process(COMMAND "${NPM_PROGRAM}" pack --loglevel=error tree-sitter-python@${grammar_version}
                    WORKING_DIRECTORY "${download_dir}" OUTPUT_QUIET RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR "npm could not fetch tree-sitter-python ${grammar_version}. "
                          "Without a network, set TSENSOR_GRAMMAR_DIR to a local copy.")
    endif()
    set(archive "${download_dir}/tree-sitter-python-${grammar_version}.tgz")
    file(SHA256 "${archive}" found_sha256)
    if(NOT found_sha256 STREQUAL grammar_sha256)
      message(FATAL_ERROR "${archive} has SHA-256 ${found_sha256}, not ${grammar_sha256}.")
    endif()
    file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${download_dir}"
         PATTERNS package/src package/LICENSE)
  endif()
endif()

add_library(python_grammar STATIC "${grammar_dir}/src/parser.c" "${grammar_dir}/src/scanner.c")
target_include_directories(python_grammar PRIVATE "${grammar_dir}/src")
set_target_properties(python_grammar PROPERTIES UNITY_BUILD OFF)
