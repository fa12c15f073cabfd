# Links the program's own objects once more, against glibc 2.28 and a C++ runtime that was built for
# it. What that glibc lacks is then an error of the link. A wholly static program would not do, since
# iconv and the locales load the modules of the machine that they run on.
set(TSENSOR_WHEEL_TOOLS "" CACHE PATH "The environment that packaging/wheel/tools makes")
file(GLOB sysroot "${TSENSOR_WHEEL_TOOLS}/*-conda-linux-gnu/sysroot")
file(GLOB gcc_runtime "${TSENSOR_WHEEL_TOOLS}/lib/gcc/*-conda-linux-gnu/*")
if(NOT TSENSOR_WHEEL_TOOLS OR NOT sysroot)
  return()
endif()

add_executable(tsensor_portable EXCLUDE_FROM_ALL $<TARGET_OBJECTS:tsensor> wheel/old_glibc.c)
get_target_property(libraries tsensor LINK_LIBRARIES)
get_target_property(options tsensor LINK_OPTIONS)
target_link_libraries(tsensor_portable PRIVATE ${libraries})
target_link_options(tsensor_portable PRIVATE ${options} -pthread "--sysroot=${sysroot}"
                    "-B${sysroot}/usr/lib64" "-B${gcc_runtime}")
set_target_properties(tsensor_portable PROPERTIES LINKER_LANGUAGE CXX OUTPUT_NAME tsensor
                      RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" SKIP_BUILD_RPATH ON)

install(TARGETS tsensor_portable DESTINATION bin COMPONENT wheel EXCLUDE_FROM_ALL)
tsensor_install_licences(DESTINATION licences COMPONENT wheel EXCLUDE_FROM_ALL)
