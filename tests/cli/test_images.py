"""TIFF, orientation and alpha. Pillow makes and checks the files where it can."""

import struct
from pathlib import Path

import numpy as np
import pytest
from command import assert_close, copy, refusal, result, run, values_in, write_png
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps, ImageSequence
from scipy import ndimage

DESCRIPTION = 0x10E
ORIENTATION = 0x112


def planes(image):
    pixels = np.array(image)
    return np.moveaxis(pixels, -1, 0) if pixels.ndim == 3 else pixels


def save_stack(path, pages, **options):
    first, *rest = (Image.fromarray(page) for page in pages)
    first.save(path, save_all=True, append_images=rest, **options)


def write_tiff(path, pixels, tile, more=()):
    """Big-endian, in tiles, a plane for each channel: Pillow writes none of these. `pixels` is (channels, H, W)."""
    channels, height, width = pixels.shape
    padded = np.pad(pixels, ((0, 0), (0, -height % tile), (0, -width % tile)))
    tiles = padded.reshape(channels, -1, tile, padded.shape[2] // tile, tile).swapaxes(2, 3).reshape(-1, tile * tile)
    data = tiles.astype(pixels.dtype.newbyteorder(">")).tobytes()
    size = len(data) // len(tiles)
    tags = {256: [width], 257: [height], 258: [8 * pixels.itemsize], 262: [1], 277: [channels], 284: [2], 322: [tile]}
    tags |= {323: [tile], 324: range(8, 8 + len(data), size), 325: [size] * len(tiles)}
    tags |= {339: [" uif".index(pixels.dtype.kind)], **dict(more)}
    entries = b""
    for number, values in sorted(tags.items()):
        entries += struct.pack(">HHII", number, 4, len(values), values[0] if len(values) == 1 else 8 + len(data))
        data += struct.pack(f">{len(values)}I", *values)
    directory = struct.pack(">H", len(tags)) + entries + bytes(4)
    Path(path).write_bytes(b"MM\0*" + struct.pack(">I", 8 + len(data)) + data + directory)


@pytest.mark.parametrize(("pages", "compression"), [(1, None), (3, "tiff_lzw")])
@pytest.mark.parametrize(
    ("dtype", "channels"), [("u1", ()), ("u2", ()), ("i4", ()), ("f4", ()), ("u1", (3,)), ("u1", (4,))]
)
def test_tiff_is_read_and_written(rng, dtype, channels, pages, compression):
    low, high = (-1, 1) if dtype == "f4" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    stack = rng.uniform(low, high, (pages, 90, 110, *channels)).astype(dtype)
    save_stack("in.tif", stack, compression=compression, strip_size=4000)
    assert_array_equal(values_in("in.tif"), np.squeeze([planes(page) for page in stack]))
    copy("in.tif", "out.tiff")
    with Image.open("out.tiff") as image:
        written = np.array([np.array(page) for page in ImageSequence.Iterator(image)])
    assert written.dtype == dtype
    assert_allclose(written, stack, rtol=0, atol=1e-6)


@pytest.mark.parametrize("dtype", ["i1", "i2", "u2", "u4", "f8"])
def test_tiff_in_tiles_and_planes(rng, dtype):
    pixels = rng.integers(0 if dtype[0] == "u" else -128, 128, (5, 20, 37)).astype(dtype)
    write_tiff("in.tif", pixels, 16)
    assert_array_equal(values_in("in.tif"), pixels)
    copy("in.tif", "out.tif")
    assert_close(values_in("out.tif"), pixels)


@pytest.mark.parametrize(("mode", "shown"), [("P", "RGB"), ("1", "L")])
def test_tiff_that_libtiff_renders(rng, mode, shown):
    image = Image.fromarray(rng.integers(0, 256, (5, 11, 3), "u1")).convert(mode)
    image.save("in.tif")
    assert_array_equal(values_in("in.tif"), planes(image.convert(shown)))


def test_tiff_with_other_conventions():
    write_tiff("in.tif", np.uint16([[[0, 65000]]]), 16, {262: [0]})
    assert_array_equal(values_in("in.tif"), [[65535, 535]])
    write_tiff("in.tif", np.uint8([[[10, 0]], [[51, 0]]]), 16, {338: [1]})
    assert_array_equal(values_in("in.tif"), [[[50, 0]], [[51, 0]]])


@pytest.mark.parametrize(
    ("stored", "shown"), [(np.int16([0, 100, -32768]), [-1, -101, 32767]), (np.float32([0, 0.25, 1]), [1, 0.75, 0])]
)
def test_every_type_is_inverted_within_its_range_where_zero_is_white(stored, shown):
    write_tiff("in.tif", stored[None, None], 16, {262: [0]})
    copy("in.tif", "out.tif")
    assert_array_equal(values_in("in.tif"), [shown])
    assert_allclose(values_in("out.tif"), [shown], atol=1e-6)


@pytest.mark.parametrize("extras", [[1, 0], [2, 0], [0, 1], [2, 2]])
def test_alpha_among_other_extra_channels_is_refused(extras):
    write_tiff("in.tif", np.full((3, 1, 2), 51, "u1"), 16, {338: extras})
    assert "with alpha alone" in refusal("fft in.tif -o out.npy")


def test_a_tiff_palette_with_alpha_is_refused():
    Image.new("P", (2, 2)).convert("PA").save("in.tif")
    assert "save it as RGBA" in refusal("fft in.tif -o out.npy")


def test_an_animated_png_is_refused():
    save_stack("in.png", [np.full((2, 2), level, "u1") for level in range(3)])
    assert "animation of 3 frames" in refusal("fft in.png -o out.npy")


def ome(z, c, t):
    return f'<OME><Image><Pixels PhysicalSizeZ="6" SizeC="{c}" SizeT="{t}" SizeZ="{z}"/></Image></OME>'


@pytest.fixture
def along_z():
    np.save("z.npy", np.float32([0.25, 0.5, 0.25]))
    np.save("volume.npy", np.float32([0.25, 0.5, 0.25]).reshape(3, 1, 1))


@pytest.mark.usefixtures("along_z")
@pytest.mark.parametrize(
    "tags",
    [
        {DESCRIPTION: "ImageJ=1.54f\nimages=6\nchannels=2\nslices=3\nhyperstack=true\n"},
        {DESCRIPTION: "ImageJ=1.54f\nimages=6\nslices=3\nframes=2\n"},
        {DESCRIPTION: "ImageJ=1.54f\nimages=6\nchannels=6\n"},
        {DESCRIPTION: ome(3, 2, 1)},
        {DESCRIPTION: ome(3, 1, 2)},
        {DESCRIPTION: ome(3, 1, 1)},  # two series
        {DESCRIPTION: '{"shape": [3, 2, 4, 5]}'},
        {DESCRIPTION: '{"shape": [6, 4, 5], "axes": "CYX"}'},
        {305: "SI.LINE_FORMAT_VERSION = 1"},
        {34412: b"a Zeiss header"},
    ],
)
def test_the_pages_of_a_hyperstack_are_never_mixed(tags):
    stack = np.tile(np.uint16([1000, 0] * 3)[:, None, None], (4, 5))
    save_stack("in.tif", stack, tiffinfo=tags)
    for job in ("convolve in.tif volume.npy", "convolve in.tif z.npy --axes 0", "convolve volume.npy in.tif"):
        assert "in.tif: its pages hold channels" in refusal(f"{job} -o out.npy")
    assert "in.tif: its pages hold channels" in refusal("fft in.tif --axes=-3,2 -o out.npy")
    assert_close(result("convolve in.tif z.npy"), stack)


@pytest.mark.usefixtures("along_z")
@pytest.mark.parametrize(
    "description",
    [
        "ImageJ=1.54f\nimages=5\nslices=5\n",
        "ImageJ=1.54f\nimages=5\nframes=5\n",
        ome(5, 1, 1),
        ome(1, 1, 5),
        '{"shape": [1, 5, 4, 5]}',
        '{"shape": [4, 5]}',  # written a page at a time
    ],
)
def test_slices_alone_or_times_alone_are_a_volume(description):
    save_stack("in.tif", np.tile(np.uint8([0, 200, 0, 0, 0])[:, None, None], (4, 5)), description=description)
    assert_close(result("convolve in.tif volume.npy")[:, 0, 0], [50, 100, 50, 0, 0])


@pytest.mark.usefixtures("along_z")
def test_taps_for_the_pages_never_go_to_the_colours_of_a_table():
    first, *rest = (Image.new("L", (5, 4), level).convert("P") for level in [0, 200, 0, 0, 0])
    first.save("in.tif", save_all=True, append_images=rest)
    for taps in ("volume.npy", "volume.npy --axes 0", "z.npy --axes 0"):
        assert "colour table" in refusal(f"convolve in.tif {taps} -o out.tif")
    assert_close(result("convolve in.tif z.npy")[1], np.full((3, 4, 5), 200))


def test_planes_that_have_no_page_are_not_dropped():
    plane = np.zeros((1, 4, 5), "u2")
    write_tiff("metamorph.tif", plane, 16, {33628: [0, 0], 33629: [1, 1, 1]})
    Image.fromarray(plane[0]).save("short.tif", description='{"shape": [3, 4, 5], "truncated": true}')
    for name in ("metamorph.tif", "short.tif"):
        assert "it holds 3 pages by its own account, but only 1" in refusal(f"fft {name} -o out.npy")
    write_tiff("one.tif", plane, 16, {33628: [0, 0], 33629: [1]})
    assert_array_equal(values_in("one.tif"), plane[0])


def test_an_array_becomes_a_stack_of_floats(rng):
    volume = rng.standard_normal((3, 6, 7), "f4")
    np.save("in.npy", volume)
    copy("in.npy", "out.tif")
    with Image.open("out.tif") as image:
        assert_close(np.array([np.array(page) for page in ImageSequence.Iterator(image)]), volume)


@pytest.mark.parametrize("shape", [(3, 3), (3, 3, 3)])
def test_a_stack_is_filtered_by_page_or_as_a_volume(rng, shape):
    stack, taps = rng.standard_normal((5, 6, 7), "f4"), rng.standard_normal(shape, "f4")
    save_stack("in.tif", stack)
    np.save("taps.npy", taps)
    assert_close(result("convolve in.tif taps.npy"), ndimage.convolve(stack, taps.reshape(-1, 3, 3), mode="nearest"))


def test_tiff_that_cannot_be_read_or_held():
    grey = np.zeros((40, 50), "u1")
    save_stack("uneven.tif", [grey, grey[1:]])
    assert "page 2 differs" in refusal("fft uneven.tif -o out.npy")
    Image.new("CMYK", (2, 2)).save("print.tif")
    assert "CMYK" in refusal("fft print.tif -o out.npy")
    Image.fromarray(grey).save("imagej.tif", description="ImageJ=1.54\nimages=900\n")
    assert "900 pages" in refusal("fft imagej.tif -o out.npy")
    save_stack("stack.tif", [grey] * 3)
    assert "stack of 3 pages" in refusal("convolve stack.tif stack.tif -o out.png")
    Image.fromarray(np.float32(grey)).save("float.tif")
    assert "floating-point" in refusal("convolve float.tif float.tif -o out.png")
    whole = Path("stack.tif").read_bytes()
    for kept in (7, len(whole) // 3, len(whole) // 2, len(whole) - 100):
        Path("cut.tif").write_bytes(whole[:kept])
        assert refusal("fft cut.tif -o out.npy").startswith("texfft: cut.tif: TIFF: ")


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_image_comes_out_as_it_was_shown(rng, name, orientation):
    image = Image.fromarray(rng.integers(0, 256, (5, 9), "u1"))
    image.getexif()[ORIENTATION] = orientation
    image.save(name, exif=image.getexif())
    copy(name, "out.png")
    shown = ImageOps.exif_transpose(Image.open(name) if name == "a.jpg" else image)
    assert_allclose(np.array(ImageOps.exif_transpose(Image.open("out.png")), int), np.array(shown, int), atol=1)


@pytest.mark.parametrize(("channels", "bits", "output"), [(4, 8, "out.png"), (2, 16, "out.png"), (4, 8, "out.tif")])
def test_white_on_a_transparent_ground_stays_white(channels, bits, output):
    white = 2**bits - 1
    pixels = np.pad(np.full((channels, 4, 4), white), ((0, 0), (4, 4), (4, 4)))
    write_png("in.png", pixels, bits)
    np.savetxt("blur.txt", np.full((3, 3), 1 / 9))
    assert "clipped" not in run(f"convolve in.png blur.txt -o {output}").stderr
    blurred = values_in(output).real
    assert_allclose(blurred[-1], ndimage.uniform_filter(pixels[-1].astype(float), 3), atol=0.51)
    assert (blurred[:-1, blurred[-1] > 0] == white).all()


def test_colours_mix_by_their_alpha_and_gain_leaves_the_alpha():
    write_png("in.png", np.array([[[200, 40]], [[150, 50]]]), 8)
    Path("taps.txt").write_text("0.25 0.25")
    run("convolve in.png taps.txt -o out.png --mode valid")
    assert_array_equal(values_in("out.png"), [[[80]], [[100]]])


def test_edges_of_a_transparent_image_are_those_that_are_seen():
    write_png("in.png", np.array([[[0, 200, 100]], [[0, 0, 255]]]), 8)
    Path("taps.txt").write_text("1 -1")
    run("convolve in.png taps.txt -o out.png")
    assert_array_equal(values_in("out.png"), [[[0, 0, 100]], [[255, 255, 255]]])


def test_a_png_may_be_wider_than_a_million_pixels():
    pixels = (np.arange(2_000_002) % 251).astype("u1").reshape(2, -1)
    Image.fromarray(pixels).save("in.png")
    copy("in.png", "out.png")
    assert_array_equal(Image.open("out.png"), pixels)
    assert "65500" in refusal("convolve in.png gain.npy -o out.jpg")
