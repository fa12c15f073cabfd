find_package(doctest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(tsensor_tests ${sources})
add_dependencies(tsensor_tests tsensor tsensor_generated)
target_link_libraries(tsensor_tests PRIVATE tsensor_cli doctest::doctest util)
target_compile_definitions(tsensor_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# Test code only drives the layers, so optimising it would cost build time and save none.
target_compile_options(tsensor_tests PRIVATE -O0)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(support/locations.cpp PROPERTIES COMPILE_DEFINITIONS
    "TSENSOR_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";TSENSOR_BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")
set_source_files_properties(fuzz/entry.cpp PROPERTIES COMPILE_DEFINITIONS TSENSOR_FUZZ_TARGET=source)

set(suites scripts conformance programs properties docs cli limits)
foreach(suite IN LISTS suites)
  add_test(NAME ${suite} COMMAND tsensor_tests --test-suite=${suite})
endforeach()
list(JOIN suites "," named_suites)
add_test(NAME units COMMAND tsensor_tests --test-suite-exclude=${named_suites})

add_test(NAME scripts-baseline-kernels COMMAND tsensor_tests --test-suite=scripts)
set_tests_properties(scripts-baseline-kernels PROPERTIES ENVIRONMENT TSENSOR_KERNELS=baseline)

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  set(module "${PROJECT_SOURCE_DIR}/packaging/python")
  add_test(NAME python COMMAND Python3::Interpreter -B -m unittest discover -s "${module}/tests")
  set_tests_properties(python PROPERTIES ENVIRONMENT
                       "PYTHONPATH=${module};TSENSOR_PROGRAM=$<TARGET_FILE:tsensor>")
endif()
