# libFuzzer programs for the readers. Each compiles its reader's sources anew, with the sanitizers.
function(texfft_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  add_executable(fuzz_${name} ${name}.cpp ${ARGN})
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_BINARY_DIR}/include)
  target_compile_options(fuzz_${name} PRIVATE -O1 -g -fsanitize=fuzzer ${sanitize_address})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer ${sanitize_address})
endfunction()

texfft_fuzzer(npy cli/formats/npy.cpp cli/formats/npy_header.cpp cli/array.cpp fft/graph/layout.cpp)
texfft_fuzzer(table cli/formats/table.cpp cli/formats/plain_text.cpp cli/array.cpp fft/graph/layout.cpp)
texfft_fuzzer(tuning fft/planner/passes/tuning.cpp fft/planner/passes/method.cpp)
texfft_fuzzer(raw cli/formats/npy.cpp cli/formats/npy_header.cpp cli/array.cpp fft/graph/layout.cpp)

# These take the rest of what they call from the libraries.
if(TEXFFT_COMMAND)
  texfft_fuzzer(sizes perf/record/case.cpp)
  texfft_fuzzer(sources perf/suites/source_lists.cpp lut/catalogue.cpp lut/user_files.cpp)
  texfft_fuzzer(record perf/record/record.cpp perf/record/json.cpp perf/record/compare.cpp perf/record/case.cpp perf/record/statistics.cpp perf/record/table.cpp)
  texfft_fuzzer(plans perf/suites/plans.cpp perf/record/json.cpp perf/record/case.cpp perf/suites/contests.cpp dropin/request.cpp
                fft/graph_of.cpp fft/graph/operand.cpp fft/graph/layout.cpp)
  foreach(name sources record plans)
    target_link_libraries(fuzz_${name} PRIVATE texfft_perf texfft)
  endforeach()
endif()
