find_package(Python3 REQUIRED COMPONENTS Interpreter)

# The harness on the emulator. These tests never call cuFFT, which needs a real GPU.
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(texfft_perf_tests ${sources})
target_link_libraries(texfft_perf_tests PRIVATE texfft_perf texfft_test_support texfft_emulated GTest::gtest_main)
target_compile_definitions(texfft_perf_tests PRIVATE TEXFFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
texfft_precompile(texfft_perf_tests <gtest/gtest.h>)
add_test(NAME texfft_perf_tests COMMAND texfft_perf_tests --gtest_brief=1)

add_test(NAME bench COMMAND Python3::Interpreter -m pytest -q -rs -p no:cacheprovider tests/perf
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(texfft_perf_tests bench PROPERTIES ENVIRONMENT
  "TEXFFT_PROGRAM=$<TARGET_FILE:texfft_command>;TEXFFT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")
