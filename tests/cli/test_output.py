import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from command import arguments, assert_close, refusal, run, write_png, write_wav


def test_the_output_may_be_the_input():
    np.save("data.npy", np.arange(8))
    Path("data.npy").chmod(0o640)
    Path("link.npy").symlink_to("data.npy")
    run("fft data.npy -o link.npy")
    assert_close(np.load("data.npy"), np.fft.fft(np.arange(8)))
    assert Path("data.npy").stat().st_mode & 0o777 == 0o640
    assert sorted(path.name for path in Path().iterdir()) == ["data.npy", "link.npy"]


@pytest.mark.parametrize(
    ("source", "output"),
    [("in.png", "a.npy"), ("in.png", "a.png"), ("in.png", "a.jpg"), ("in.png", "a.tif")]
    + [("in.wav", name) for name in ("a.npy", "a.wav", "a.flac", "a.ogg")],
)
def test_running_out_of_room_keeps_the_old_file(rng, source, output):
    write_png("in.png", rng.integers(0, 256, (3, 90, 90)), 8)
    write_wav("in.wav", rng.integers(-9000, 9000, (2, 20000)))
    np.save("one.npy", [1])
    line = f"convolve {source} one.npy -o {output}"
    run(line)
    size = Path(output).stat().st_size
    for room in (size // 2, size - 1):
        limit = (room, room)
        message = refusal(line, preexec_fn=lambda limit=limit: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
        assert message == f"texfft: {output}: File too large\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_nothing(number):
    np.lib.format.open_memmap("in.npy", "w+", "c8", (2**12, 2**14))
    line = arguments("fft in.npy -o out.npy")
    with subprocess.Popen(line, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        while process.poll() is None and len(list(Path().iterdir())) == 1:
            time.sleep(0.001)
        process.send_signal(number)
    assert process.returncode == -number
    assert [path.name for path in Path().iterdir()] == ["in.npy"]


@pytest.mark.parametrize(("output", "cause"), [("none/out.npy", "No such file"), ("out.wav", ".npy or .png")])
def test_a_bad_output_path(output, cause):
    np.save("in.npy", np.ones(4))
    assert cause in refusal(f"fft in.npy -o {output}")


def test_a_link_to_a_file_yet_to_be_made_stays_a_link():
    np.save("in.npy", np.ones(2))
    Path("link.npy").symlink_to("out.npy")
    run("fft in.npy -o link.npy")
    assert Path("link.npy").is_symlink()
    assert np.load("out.npy").tolist() == [2, 0]


@pytest.mark.parametrize("line", ["plan 1024", "info", "--help", "--version"])
def test_standard_output_that_cannot_be_written_is_an_error(line):
    with open("/dev/full", "w") as full:
        done = subprocess.run(arguments(line), stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 1
    assert "standard output could not be written" in done.stderr
