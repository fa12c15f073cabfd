# What `cmake --install`, CPack and pip install.
include(GNUInstallDirs)

# pip is building from source, and takes the rest of the wheel from pyproject.toml.
if(SKBUILD)
  install(TARGETS tsensor DESTINATION "${SKBUILD_SCRIPTS_DIR}")
  return()
endif()

# Installs the notices of the libraries that are built into the program, from where Debian keeps
# them. The arguments go to `install`.
function(tsensor_install_licences)
  foreach(package IN LISTS tsensor_libraries ITEMS libbsd0 libmd0 libtinfo6)
    file(REAL_PATH "/usr/share/doc/${package}/copyright" notice)
    install(FILES "${notice}" ${ARGN} RENAME ${package} OPTIONAL)
  endforeach()
  install(FILES "${grammar_dir}/LICENSE" ${ARGN} RENAME tree-sitter-python OPTIONAL)
endfunction()

set(root "${PROJECT_SOURCE_DIR}")
install(TARGETS tsensor)
install(FILES "${root}/LICENSE" DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)
install(FILES "${root}/README.md" DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY "${root}/docs" "${root}/samples" DESTINATION "${CMAKE_INSTALL_DOCDIR}")
tsensor_install_licences(DESTINATION "${CMAKE_INSTALL_DOCDIR}/licences")

include(wheel/Portable.cmake)

add_custom_target(tsensor_generated ALL)

# Has the built program write `kind`, and installs that as `folder`/`name`.
function(tsensor_generate kind folder name)
  set(output "${PROJECT_BINARY_DIR}/tsensor.${kind}")
  add_custom_command(OUTPUT "${output}" COMMAND tsensor generate ${kind} > "${output}"
                     DEPENDS tsensor)
  target_sources(tsensor_generated PRIVATE "${output}")
  install(FILES "${output}" DESTINATION "${folder}" RENAME "${name}")
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  tsensor_generate(man "${CMAKE_INSTALL_MANDIR}/man1" tsensor.1)
  tsensor_generate(bash "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" tsensor)
  tsensor_generate(zsh "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions" _tsensor)
  tsensor_generate(fish "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d" tsensor.fish)
endif()

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS_PROGRAM dpkg-shlibdeps)
if(DPKG_SHLIBDEPS_PROGRAM)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_PACKAGE_FILE_NAME
    "tsensor-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The tsensor authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Finds the expression that breaks a NumPy, PyTorch, JAX or TensorFlow program,\n\
and shows the shapes that broke it. It needs no Python, data or annotations.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
