# The *_test.cpp files of this folder belong to the library's test programs.
set(environment TEXFFT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)
add_test(NAME texfft_emulated_tests.two_gpus COMMAND texfft_emulated_tests --gtest_brief=1 --gtest_filter=*/two_gpus)
set_tests_properties(texfft_emulated_tests.two_gpus PROPERTIES ENVIRONMENT "TEXFFT_EMULATED_GPUS=2;${environment}")

if(TARGET texfft_mpi)
  # Open MPI must be told to run as root, and with more ranks than cores.
  list(APPEND environment TEXFFT_MPIEXEC=${MPIEXEC_EXECUTABLE} OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
       OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
       OMPI_MCA_mpi_yield_when_idle=1)
  add_subdirectory(mpi)
endif()

if(TEXFFT_COMMAND)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_executable(texfft_emulated_bench ${PROJECT_SOURCE_DIR}/cli/commands/main.cpp)
  target_link_libraries(texfft_emulated_bench PRIVATE texfft_bench texfft_perf texfft_cli texfft_emulated)
  add_test(NAME command.multigpu
           COMMAND Python3::Interpreter -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(command.multigpu PROPERTIES ENVIRONMENT
    "TEXFFT_PROGRAM=$<TARGET_FILE:texfft_emulated_bench>;${environment}")
endif()
