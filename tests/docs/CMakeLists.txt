# The manual's examples: see docs/testing.md.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(environment TEXFFT_BUILD=${PROJECT_BINARY_DIR} TEXFFT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache
                OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
# The generic kernel spares the emulator a compilation for each example.
set(emulated TEXFFT_EMULATED_GPUS=2 TEXFFT_KERNELS=generic)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT examples.cpp
                   COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/cpp_examples.py examples.cpp
                   DEPENDS cpp_examples.py manual.py ${pages})
add_executable(texfft_manual_tests main.cpp examples.cpp)
target_compile_options(texfft_manual_tests PRIVATE -O0)
if(TARGET texfft_mpi_objects)
  target_compile_definitions(texfft_manual_tests PRIVATE TEXFFT_HAS_MPI)
  target_link_libraries(texfft_manual_tests PRIVATE texfft_mpi_objects)
endif()
target_link_libraries(texfft_manual_tests PRIVATE texfft_emulated GTest::gtest)
add_test(NAME manual.cpp COMMAND texfft_manual_tests --gtest_brief=1)
set_tests_properties(manual.cpp PROPERTIES ENVIRONMENT "${environment};${emulated}")

set(pytest -m pytest -q -rs -p no:cacheprovider)
add_test(NAME manual.shell COMMAND Python3::Interpreter ${pytest} test_pages.py test_shell.py ../releases
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(manual.shell PROPERTIES ENVIRONMENT "${environment}")

if(TEXFFT_PYTHON)
  set(tests ${CMAKE_CURRENT_SOURCE_DIR}/test_python.py)
  texfft_python_test(manual.python ${TEXFFT_TORCH_PYTHON} ${PROJECT_BINARY_DIR}/python ${tests})
  texfft_python_test(manual.python.emulated Python3::Interpreter ${PROJECT_BINARY_DIR}/tests/python
                     "${tests};-k;on-a-gpu" ${emulated})
endif()
