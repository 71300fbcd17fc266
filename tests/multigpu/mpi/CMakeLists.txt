# One program for CUDA, which tests the CPU engine and any real GPU, and one for the emulator.
add_library(texfft_mpi_cases OBJECT mpi_test.cpp)
target_link_libraries(texfft_mpi_cases PUBLIC texfft_mpi_objects texfft_test_support)

function(texfft_mpi_test_program name library emulated)
  add_executable(${name} main.cpp)
  target_compile_definitions(${name} PRIVATE TEXFFT_EMULATED=${emulated})
  target_link_libraries(${name} PRIVATE texfft_mpi_cases texfft_mpi_objects texfft_test_support ${library})
  foreach(ranks ${ARGN})
    add_test(NAME ${name}.${ranks}
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${name}> --gtest_brief=1)
    set_tests_properties(${name}.${ranks} PROPERTIES TIMEOUT 300 ENVIRONMENT "TEXFFT_EMULATED_GPUS=2;${environment}")
  endforeach()
endfunction()

texfft_mpi_test_program(texfft_mpi_tests texfft false 1 2 3 4)
texfft_mpi_test_program(texfft_emulated_mpi_tests texfft_emulated true 3)
target_sources(texfft_emulated_mpi_tests PRIVATE cuda_aware_emulated_test.cpp)
