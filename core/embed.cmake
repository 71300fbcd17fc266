# texfft_embed(<target> <function> <header>...) compiles the headers' text into the target, for NVRTC to include.
# It defines `std::span<const Header> texfft::detail::<function>()`; each header is named "texfft/<path in the tree>".
# The table is never destroyed, since other threads may be planning when the program exits.
function(texfft_embed target function)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFUNCTION=${function} -DOUTPUT=${output} "-DHEADERS=${ARGN}"
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  set(entries "")
  foreach(header IN LISTS HEADERS)
    file(READ ${header} text)
    file(RELATIVE_PATH name ${ROOT} ${header})
    string(APPEND entries "{\"texfft/${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(WRITE ${OUTPUT} "#include <texfft/core/compiler.hpp>\nnamespace texfft::detail {\n"
       "std::span<const Header> ${FUNCTION}() {\nstatic const auto& headers = *new std::vector<Header>{\n${entries}};\n"
       "return headers;\n}\n}\n")
endif()
