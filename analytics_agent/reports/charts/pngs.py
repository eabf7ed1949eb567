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
    indexed = picture.convert("RGBA").quantize(255, Image.Quantize.FASTOCTREE)
    # White gets an entry of its own: averaged with pale marks, it would show on a white page.
    colours = (indexed.getpalette("RGBA") or [])[: 4 * 255]
    indexed.putpalette([*colours, 255, 255, 255, 255], "RGBA")
    indexed.paste(len(colours) // 4, mask=picture.convert("L").point([0] * 255 + [255]))
    out = io.BytesIO()
    indexed.save(out, "png")
    return out.getvalue()
