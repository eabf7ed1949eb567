"""Small PNGs. A chart has few colours, so a palette makes it a sixth of the size."""

import io

from PIL import Image


def compact(png: bytes) -> bytes:
    return _with_palette(Image.open(io.BytesIO(png)))


def within(png: bytes, max_bytes: int) -> bytes:
    """The picture itself if it fits, else a copy with fewer pixels."""
    with Image.open(io.BytesIO(png)) as whole:
        size = whole.size
        while len(png) > max_bytes:
            size = (max(1, size[0] * 3 // 4), max(1, size[1] * 3 // 4))
            png = _with_palette(whole.convert("RGBA").resize(size, Image.Resampling.BOX))
    return png


def _with_palette(picture: Image.Image) -> bytes:
    indexed = picture.convert("RGBA").quantize(method=Image.Quantize.FASTOCTREE)
    # Averaging leaves the background just short of white, which shows on a white page.
    palette = indexed.getpalette("RGBA") or []
    indexed.putpalette([255 if level > 252 else level for level in palette], "RGBA")
    out = io.BytesIO()
    indexed.save(out, "png")
    return out.getvalue()
