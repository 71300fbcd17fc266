# libFuzzer programs for the readers. Each is built from its reader's sources alone, so that it takes seconds.
function(texfft_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  add_executable(fuzz_${name} ${name}.cpp ${ARGN})
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_BINARY_DIR}/include)
  target_compile_options(fuzz_${name} PRIVATE -O1 -g -fsanitize=fuzzer ${sanitize_address})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer ${sanitize_address})
endfunction()

texfft_fuzzer(npy cli/formats/npy.cpp cli/formats/npy_header.cpp cli/array.cpp)
texfft_fuzzer(table cli/formats/table.cpp cli/formats/plain_text.cpp cli/array.cpp)
texfft_fuzzer(tuning fft/planner/tuning.cpp fft/planner/method.cpp core/text_file.cpp)
