tsensor_layer(tsensor_runtime EXCLUDE "kernels/(vector_loops|vector_sort)\\.cpp$")
target_link_libraries(tsensor_runtime PRIVATE Eigen3::Eigen PUBLIC Threads::Threads tsl::robin_map)
set_source_files_properties(kernels/elements.cpp ops/functions.cpp PROPERTIES
                            COMPILE_OPTIONS -fopenmp-simd)
set_source_files_properties(algorithms/decompositions.cpp kernels/vector_loops.cpp
                            kernels/vector_sort.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Builds the vector loops for one instruction set, given its compiler flags.
function(tsensor_kernels isa)
  set(name tsensor_kernels_${isa})
  add_library(${name} OBJECT kernels/vector_loops.cpp kernels/vector_sort.cpp)
  target_link_libraries(${name} PRIVATE tsensor_options Eigen3::Eigen)
  target_compile_definitions(${name} PRIVATE TSENSOR_ISA=${isa} TSENSOR_ISA_NAME="${isa}"
                             Eigen=Eigen_${isa} EIGEN_NO_DEBUG)
  target_compile_options(${name} PRIVATE -O2 -fopenmp-simd -fno-math-errno -fno-trapping-math
                         -Wno-ignored-attributes ${ARGN})
  target_sources(tsensor_runtime INTERFACE $<TARGET_OBJECTS:${name}>)
endfunction()

# The baseline comes first: the linker keeps the first copy of a standard-library function.
tsensor_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  tsensor_kernels(avx2 -mavx2 -mfma)
  # GCC 12 takes the deliberately undefined operands in its own intrinsics for mistakes.
  tsensor_kernels(avx512 -mavx512f -mavx512dq -mfma -Wno-uninitialized
                  $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  set_source_files_properties(kernels/kernels.cpp PROPERTIES
                              COMPILE_DEFINITIONS TSENSOR_HAS_X86_KERNELS)
endif()
