"""Making the pictures that go into git smaller."""

from io import BytesIO

from PIL import Image


def in_256_colours(png: bytes, dots_per_inch: int | None = None) -> bytes:
    """Return a PNG file with the same picture on a white background, in at most 256 colours.

    A figure looks almost the same with such a palette, and takes about half the space. With
    `dots_per_inch`, the file says how large it should be printed.
    """
    picture = Image.open(BytesIO(png)).convert("RGBA")
    on_white = Image.new("RGBA", picture.size, "white")
    on_white.alpha_composite(picture)
    # MAXCOVERAGE keeps rare colours, such as those of small markers, better than Pillow's default.
    with_palette = on_white.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)

    smaller = BytesIO()
    resolution = (dots_per_inch, dots_per_inch) if dots_per_inch else None
    with_palette.save(smaller, "PNG", optimize=True, dpi=resolution)
    return smaller.getvalue()
