# Run by hand: see docs/testing.md.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(texfft_stress_cases OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(texfft_stress_cases PUBLIC texfft_test_support)

add_executable(texfft_stress EXCLUDE_FROM_ALL)
target_link_libraries(texfft_stress PRIVATE texfft_stress_cases texfft_test_support texfft)
add_executable(texfft_emulated_stress EXCLUDE_FROM_ALL)
target_link_libraries(texfft_emulated_stress PRIVATE texfft_stress_cases texfft_test_support texfft_emulated)
