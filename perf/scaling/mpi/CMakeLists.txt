# `texfft bench ranks`, apart from the other benchmarks because it links MPI.
add_library(texfft_perf_mpi STATIC probes.cpp rank_rates.cpp rank_study.cpp)
target_link_libraries(texfft_perf_mpi PUBLIC texfft_perf texfft_mpi_objects)
target_compile_options(texfft_perf_mpi PRIVATE -O1)
set_source_files_properties(probes.cpp PROPERTIES COMPILE_OPTIONS -O2)
