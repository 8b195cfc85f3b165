"""The image functions of `scipy.misc`, on Pillow.

Pillow is imported inside them, since files that read no image may share the module of helpers.
"""

from torchmigrate.engine.moves import Successor
from torchmigrate.rewriting import Code, Helper

READ = Helper(
    "read_image_array",
    '''
def read_image_array(name, flatten=False, mode=None):
    """A picture or its file as an array, with a palette's colours looked up."""
    from PIL import Image

    image = name if isinstance(name, Image.Image) else Image.open(name)
    if mode is None and image.mode == "P":
        mode = "RGBA" if "transparency" in image.info else "RGB"
    image = image.convert(mode) if mode else image
    if flatten or image.mode == "1":
        image = image.convert("F" if flatten else "L")
    return numpy.array(image)
''',
    ("numpy",),
)
SCALING = Helper(
    "scipy_images",
    '''
class scipy_images:
    """SciPy's old image functions. They stretch all but uint8 data to fill 0 to 255."""

    FILTERS = {"nearest": 0, "lanczos": 1, "bilinear": 2, "bicubic": 3, "cubic": 3}

    @staticmethod
    def bytescale(data, cmin=None, cmax=None, high=255, low=0):
        if data.dtype == numpy.uint8:
            return data
        darkest = data.min() if cmin is None else cmin
        span = (data.max() if cmax is None else cmax) - darkest
        stretched = (data - darkest) * (float(high - low) / float(span or 1)) + low
        return (stretched.clip(low, high) + 0.5).astype(numpy.uint8)

    @classmethod
    def toimage(cls, arr, high=255, low=0, cmin=None, cmax=None, pal=None, mode=None,
                channel_axis=None):
        from PIL import Image

        data = numpy.asarray(arr)
        if mode == "F":
            return Image.fromarray(data.astype(numpy.float32))
        if mode in ("1", "I"):
            raise ValueError("use Pillow's own fromarray for mode " + mode)
        data = cls.bytescale(data, cmin, cmax, high, low)
        if data.ndim == 3:
            if channel_axis is None:
                channel_axis = data.shape.index(3 if 3 in data.shape else 4)
            data = numpy.moveaxis(data, channel_axis, 2)
            colours = mode or {3: "RGB", 4: "RGBA"}[data.shape[2]]
            return Image.frombytes(colours, data.shape[1::-1], data.tobytes())
        image = Image.fromarray(data)
        if pal is not None or mode == "P":
            palette = numpy.arange(256).repeat(3) if pal is None else pal
            image.putpalette(numpy.asarray(palette, numpy.uint8).tobytes())
        return image

    @classmethod
    def imsave(cls, name, arr, format=None):
        cls.toimage(arr, channel_axis=2).save(name, format)

    @classmethod
    def imresize(cls, arr, size, interp="bilinear", mode=None):
        image = cls.toimage(arr, mode=mode)
        if isinstance(size, numbers.Real):  # A percentage, or a factor.
            factor = size / 100 if isinstance(size, numbers.Integral) else size
            size = [int(side * factor) for side in (image.height, image.width)]
        image = image.resize((int(size[1]), int(size[0])), cls.FILTERS[interp])
        return numpy.array(image.convert("RGB") if image.mode == "P" else image)

    @classmethod
    def imrotate(cls, arr, angle, interp="bilinear"):
        return numpy.array(cls.toimage(arr).rotate(angle, cls.FILTERS[interp]))
''',
    ("numbers", "numpy"),
)
IMAGE_ROWS: dict[str, Successor] = {
    **dict.fromkeys(("scipy.misc.imread", "scipy.ndimage.imread", "scipy.misc.fromimage"), READ),
    **{
        f"scipy.misc.{name}": Code(f"{{images}}.{name}", images=SCALING)
        for name in ("bytescale", "toimage", "imsave", "imresize", "imrotate")
    },
}
