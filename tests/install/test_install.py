"""texfft as its users get it: by `cmake --install`, and as a wheel. Both reuse the build in $TEXFFT_BUILD."""

import os
import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ["TEXFFT_BUILD"])


def run(*command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


def example(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[-1]


def libraries_of(program):
    return " ".join(re.findall(r"Shared library: \[(.*)\]", run("readelf", "--dynamic", program)))


def build_consumer(prefix, folder):
    run("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder / "build")
    return folder / "build"


def run_build_in_a_fresh_checkout(checkout):
    """CMake and the linker run as they would for a user. The compiler's work is taken from the tested build."""
    ignored = shutil.ignore_patterns(".git", ".tools", ".*cache", "build", "build-wheel", "dist", "results")
    shutil.copytree(ROOT, checkout, ignore=ignored)
    (checkout / ".tools").symlink_to(ROOT / ".tools")
    run(checkout / "run", "build", env=os.environ | {"CMAKE_CXX_COMPILER_LAUNCHER": str(HERE / "reuse_object")})
    return checkout / "build"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after installing, so that nothing may depend on where it was."""
    folder = tmp_path_factory.mktemp("cmake")
    # Where ./run did not make the tested build, it would install packages, which no test should.
    made_by_run = ROOT / "build" == BUILD and (ROOT / ".tools/python").exists()
    build = run_build_in_a_fresh_checkout(folder / "checkout") if made_by_run else BUILD
    run("cmake", "--install", build, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    if not (BUILD / "python").is_dir():
        pytest.skip("needs a build with TEXFFT_PYTHON")
    folder = tmp_path_factory.mktemp("wheel")
    prebuilt = f"--config-settings=cmake.source-dir={HERE / 'prebuilt'}"
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", prebuilt, "-w", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def python(wheel):
    """Runs source with the wheel installed, outside the checkout."""
    site = wheel.parent / "site"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", site, wheel)
    return lambda source: run(sys.executable, "-c", source, cwd=site.parent, env=os.environ | {"PYTHONPATH": str(site)})


def test_a_project_finds_and_links_the_library(prefix, tmp_path):
    project = shutil.copytree(HERE / "consumer", tmp_path / "consumer")
    (project / "standard.cpp").write_text('static_assert(__cplusplus == 201703L, "it was raised");\nint main() {}\n')
    built = build_consumer(prefix, project)
    assert run(built / "use").split() == ["10", "-2", "-2", "1", "12", "23", "34", "40"]
    assert not re.search(r"libcuda\.|cufft|sndfile|png|jpeg|tiff|exif|fmt|mpi", libraries_of(built / "use"))
    assert (built / "ranks").exists() == any(prefix.glob("lib*/libtexfft_mpi.a"))


def test_the_host_headers_are_strict_cpp17(prefix):
    headers = [path for path in (prefix / "include").rglob("*.hpp") if path.parent.name != "mpi"]
    assert prefix / "include/texfft/fft/plan.hpp" in headers
    source = "".join(f'#include "{header}"\n' for header in headers)
    flags = ["-std=c++17", "-pedantic-errors", "-fsyntax-only", "-I", prefix / "include"]
    run(os.environ["CXX"], *flags, "-x", "c++", "-", input=source)


def test_the_reference_has_every_host_header(prefix):
    installed = {str(path.relative_to(prefix / "include/texfft")) for path in prefix.rglob("*.hpp")}
    assert installed <= set((ROOT / "docs/Doxyfile").read_text().split())


def test_a_c_program_links_the_stand_in_by_pkg_config(prefix, tmp_path):
    (package,) = prefix.rglob("texfft-cufft.pc")
    flags = run("pkg-config", "--cflags", "--libs", package).split()
    (tmp_path / "main.c").write_text("#include <cufftXt.h>\nint main(void) { return cufftXtFree(0) - 16; }\n")
    run("cc", "main.c", *flags, cwd=tmp_path)
    assert run(tmp_path / "a.out").startswith("texfft: cufftXtFree")
    assert {path.parent.name for path in prefix.rglob("libcufft*")} == {"texfft"}


def test_the_readmes_program_runs(prefix, tmp_path):
    (tmp_path / "main.cpp").write_text(example("README.md", "cpp"))
    project = "cmake_minimum_required(VERSION 3.22)\nproject(readme CXX)\nadd_executable(app main.cpp)\n"
    (tmp_path / "CMakeLists.txt").write_text(project + example("docs/install.md", "cmake"))
    assert run(build_consumer(prefix, tmp_path) / "app") == "(1024,0)\n"


def test_the_readmes_python_runs(python):
    assert python(example("README.md", "python")) == "(64, 2049)\n"


def test_the_manuals_kernel_and_its_launch_compile(prefix, tmp_path):
    """The table is a named object there, so that it lives until the kernel has run."""
    blocks = re.findall("```cpp\n(.*?)```", (ROOT / "docs/cpp.md").read_text(), re.DOTALL)
    (source,) = (block for block in blocks if "TwiddleTable" in block)
    assert re.search(r"TwiddleTable (\w+)\(.*<<<.*\1\.handle\(\).*Synchronize", source, re.DOTALL)
    (tmp_path / "kernel.cu").write_text(source)
    run(os.environ["CUDACXX"], "-std=c++20", "--ptx", "-I", prefix / "include", "kernel.cu", cwd=tmp_path)


def test_the_command_is_installed(prefix):
    if not (BUILD / "texfft").exists():
        pytest.skip("needs a build with TEXFFT_COMMAND")
    assert run(prefix / "bin" / "texfft", "--version") == run(BUILD / "texfft", "--version")
    preloaded = run(prefix / "bin" / "texfft", "run", "--", "printenv", "LD_PRELOAD")
    assert set(map(Path, preloaded.strip().split(":"))) == {
        path for path in prefix.glob("lib*/texfft/*.so*") if not path.is_symlink()
    }


def test_the_wheel_is_typed_and_asks_for_nvrtc(wheel):
    archive = zipfile.ZipFile(wheel)
    assert {"texfft/py.typed", "texfft/_core.pyi"} <= set(archive.namelist())
    assert all(name.startswith("texfft") for name in archive.namelist())
    metadata = archive.read(next(name for name in archive.namelist() if name.endswith("METADATA"))).decode()
    for package in ("nvrtc", "cccl", "crt", "runtime"):
        assert f"Requires-Dist: nvidia-cuda-{package}" in metadata


def test_the_wheel_brings_the_stand_in(python, wheel):
    maps = python("from texfft.__main__ import main; main(['run', '--', 'cat', '/proc/self/maps'])")
    assert f"{wheel.parent}/site/texfft/dropin/libcufft.so" in maps


def test_the_wheel_computes_without_cufft_or_matplotlib(python, wheel):
    output = python(
        "import sys, texfft\n"
        "print(texfft.__file__, texfft.rfft([1, 2, 3, 4]).real.round(), texfft.fftconvolve([1, 2], [1, 10]).round())\n"
        "print('cufft' in open('/proc/self/maps').read(), {'matplotlib', 'scipy'} & set(sys.modules))\n"
        "print(texfft.bench(sizes=16, batch=1, precision='f32', device='cpu')[0]['status'])"
    )
    assert output == f"{wheel.parent}/site/texfft/__init__.py [10. -2. -2.] [ 1. 12. 20.]\nFalse set()\nok\n"


def test_the_wheel_reports_outside_the_checkout(python, wheel):
    python(
        "import texfft.__main__\n"
        "texfft.bench(sizes=[16, 32], batch=1, precision='f32', device='cpu', output='mine.json')\n"
        "texfft.__main__.main(['report', 'mine.json', '-o', 'report'])"
    )
    assert "| 2^5 |" in (wheel.parent / "report/README.md").read_text()
    assert list(wheel.parent.glob("report/*.png"))


def test_the_requirements_follow_the_cuda_that_is_named(monkeypatch):
    metadata = runpy.run_path(ROOT / "python/wheel_metadata.py")["dynamic_metadata"]
    monkeypatch.setenv("TEXFFT_CUDA", "12")
    fields = metadata({}, {"version": "1.2"})
    assert fields["version"] == "1.2+cu12"
    of_nvidia = [name for name in fields["dependencies"] + fields["optional-dependencies"]["bench"] if "nvidia" in name]
    assert len(of_nvidia) == 5
    assert all("-cu12>=" in name for name in of_nvidia)
    monkeypatch.setenv("TEXFFT_CUDA", "11")
    with pytest.raises(ValueError, match="TEXFFT_CUDA is '11', but must be 12 or 13"):
        metadata({}, {"version": "1.2"})
