"""Writes the manual's C++ blocks as the cases of one test program, into the file that is named.

Device code is left to the tests that have its compilers: test_install.py and test_shell.py.
"""

import re
import sys
from pathlib import Path

from manual import blocks

INCLUDE = re.compile(r"^#include .*", re.MULTILINE)


def case(block):
    """A fragment gets the arrays of `Example`, and must write the `output` that it names."""
    body = f'#line {block.line} "{block.page}"\n{INCLUDE.sub("", block.text)}'
    name = f"{block.page.stem}_{block.line}"
    if "int main()" in body:
        body = body.replace("int main()", f"TEST_F(Example, {name})")
    else:
        check = "expect_output();" if re.search(r"\boutput\b", body) else ""
        body = f"TEST_F(Example, {name}) {{\n{body}{check}}}\n"
    text = "".join(f"{line}\n" for line in INCLUDE.findall(block.text)) + body
    return f"#ifdef TEXFFT_HAS_MPI\n{text}#endif\n" if "MPI_COMM_WORLD" in text else text


cases = [case(block) for block in blocks("cpp") if not re.search("__global__|TEXFFT_DEVICE", block.text)]
Path(sys.argv[1]).write_text("#include <texfft/tests/docs/example.hpp>\n" + "".join(cases))
