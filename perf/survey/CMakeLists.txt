find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# Measures and fits the planner's cost model: see docs/tuning.md.
add_executable(texfft_survey main.cpp sample.cpp measure.cpp fit.cpp)
target_link_libraries(texfft_survey PRIVATE texfft_perf texfft CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
set_source_files_properties(main.cpp sample.cpp measure.cpp PROPERTIES COMPILE_OPTIONS -O1)
