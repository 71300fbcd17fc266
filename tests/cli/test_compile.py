"""`plan --compile`, and a user's twiddle source through the real compiler. Neither needs a GPU."""

import re
from pathlib import Path

import pytest
from command import refusal, run

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
COMPILE = "plan 64 --gpu h100 --compile --twiddles"
SOURCE = """#include <texfft/lut/device/source.cuh>
template <class Real, int N = 1>
struct TwiddleSource {
  static constexpr texfft::Storage kStorage = texfft::Storage::global;
  using Entry = texfft::Complex<Real>;
  static TEXFFT_DEVICE constexpr texfft::Extent extent(int stages) { return {N << stages}; }
  static TEXFFT_DEVICE Entry fill(texfft::Extent extent, int x, int y) { /*fill*/ return {}; }
  static TEXFFT_DEVICE Entry lookup(const auto& table, int stage, int i) { /*lookup*/ return table(i); }
};
"""


def counts(line):
    """Each kernel's label, registers, spilled bytes and bytes of stack."""
    pattern = r"^(.*) on sm_\d+: (\d+) registers, (\d+) bytes spilled, (\d+) bytes of stack$"
    return [(label, *map(int, numbers)) for label, *numbers in re.findall(pattern, run(line).stdout, re.MULTILINE)]


@pytest.mark.parametrize(
    ("taps", "labels"), [(3, ["the filter's launch 1", "launch 1"]), (13, ["launch 1", "the filter's launch 1"])]
)
def test_each_launch_has_its_registers_after_the_schedule(taps, labels):
    plan = f"plan 50 --filter {taps} --gpu t4"
    assert run(f"{plan} --compile").stdout.startswith(run(plan).stdout)
    kernels = counts(f"{plan} --compile")
    assert [label for label, *_ in kernels] == labels
    assert all(16 <= registers <= 255 and spilled == 0 for _, registers, spilled, _ in kernels)
    assert "--gpu" in refusal("plan 64 --compile")


def test_a_source_that_outgrows_the_registers_is_seen_to_spill():
    hoard = """Real kept[300];
        _Pragma("unroll") for (int k = 0; k < 300; ++k) kept[k] = ((const volatile Real*)table.handle.memory)[k];
        _Pragma("unroll") for (int k = 299; k >= 0; --k) ((volatile Real*)table.handle.memory)[k] = kept[k];"""
    Path("mine.cuh").write_text(SOURCE.replace("/*lookup*/", hoard))
    ((_, _, spilled, stack),) = counts(f"{COMPILE} mine.cuh")
    assert spilled > 0
    assert stack > 0


@pytest.mark.parametrize(("member", "line"), [("fill", 7), ("lookup", 8)])
def test_an_error_names_the_users_line_and_no_schedule_is_printed(member, line):
    Path("mine.cuh").write_text(SOURCE.replace(f"/*{member}*/", "table_of_doom(Real{});"))
    done = run(f"{COMPILE} mine.cuh", status=1)
    assert f"mine.cuh({line}): error" in done.stderr
    assert done.stdout == ""


def test_the_fp16_example_compiles():
    assert len(counts(f"{COMPILE} {EXAMPLES / 'fp16.cuh'}")) == 1


def test_cudas_headers_and_files_beside_the_source_are_found():
    Path("lab").mkdir()
    Path("lab/mine.cuh").write_text('#include <cuda_bf16.h>\n#include "part.cuh"\n' + SOURCE)
    Path("lab/part.cuh").write_text("#include <cuda/std/bit>\nstatic_assert(cuda::std::popcount(7U) == 2);")
    message = refusal(f"{COMPILE} lab/mine.cuh")
    assert "lab/part.cuh(2): error: static assertion failed" in message
    assert "1 error detected" in message


def test_a_header_is_looked_for_beside_the_source_and_then_in_the_working_folder():
    Path("lab").mkdir()
    Path("lab/mine.cuh").write_text('\n#include "part.cuh"\n' + SOURCE)
    assert re.search(r'lab/mine\.cuh\(2\): .*"part\.cuh"', refusal(f"{COMPILE} lab/mine.cuh"))
    Path("part.cuh").write_text("")
    run(f"{COMPILE} lab/mine.cuh")
    Path("part.cuh").write_text("#error edited")
    assert "edited" in refusal(f"{COMPILE} lab/mine.cuh")
    Path("lab/part.cuh").write_text("#error nearer")
    assert "nearer" in refusal(f"{COMPILE} lab/mine.cuh")
