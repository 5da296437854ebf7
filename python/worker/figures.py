"""Captures the matplotlib figures that a trace's blocks show, save, or change and leave open."""

import functools
import io
from dataclasses import dataclass

import matplotlib.pyplot as plt
from matplotlib._pylab_helpers import Gcf
from matplotlib.artist import Artist
from matplotlib.figure import Figure

LONGEST_SIDE = 2000  # pixels

_savefig = Figure.savefig
_gcf = plt.gcf


@dataclass
class Picture:
    """A figure's last rendering, and whether anything has touched the figure since."""

    png: bytes | None = None
    is_stale: bool = True
    crop: object = None  # the `bbox_inches` that it was last saved with

    def touch(self, _figure: Figure, _stale: bool) -> None:
        self.is_stale = True


class Figures:
    def __init__(self, most: int) -> None:
        self._most = most
        self._pictures: dict[Figure, Picture] = {}
        # Closed by plt.show(), as a window would be, but still within reach through `ax`.
        self._shown: list[Figure] = []
        self._captured: list[bytes] = []

    def install(self) -> None:
        @functools.wraps(_savefig)
        def savefig(figure: Figure, *args: object, **options: object) -> None:
            picture = self._picture_of(figure)
            picture.crop = options.get("bbox_inches")
            self._capture(figure, even_unchanged=True)
            _savefig(figure, *args, **options)
            picture.is_stale = False

        Figure.savefig = savefig
        # pyplot's own draws once more afterwards, which would count as a change.
        plt.savefig = lambda *args, **options: plt.gcf().savefig(*args, **options)
        Figure.show = lambda figure, warn=True: self._show_one(figure)
        plt.show = lambda *args, **options: self._show_all()
        plt.gcf = self._current

    def capture_changed(self) -> None:
        for figure in self._shown + _open_figures():
            self._capture(figure)

    def take(self) -> list[bytes]:
        """The PNGs captured since the last call."""
        captured, self._captured = self._captured, []
        return captured

    def _show_one(self, figure: Figure) -> None:
        self._capture(figure, even_unchanged=True)

    def _show_all(self) -> None:
        self.capture_changed()
        shown = _open_figures()
        if shown and not self._captured:
            self._show_one(shown[-1])
        self._shown = [figure for figure in self._shown if figure not in shown] + shown
        Gcf.figs.clear()

    def _current(self) -> Figure:
        """After `ax.plot(...)` on a shown figure, `plt.title(...)` means that figure, not a new one."""
        resumed = [figure for figure in self._shown if self._picture_of(figure).is_stale]
        if resumed and not Gcf.figs:
            Gcf.set_active(resumed[-1].canvas.manager)
        return _gcf()

    def _picture_of(self, figure: Figure) -> Picture:
        picture = self._pictures.setdefault(figure, Picture())
        # `figure.stale` will not do: saving sets it, and the code's own canvas.draw() clears it.
        figure.stale_callback = picture.touch
        return picture

    def _capture(self, figure: Figure, *, even_unchanged: bool = False) -> None:
        picture = self._picture_of(figure)
        earlier = picture.png
        if picture.is_stale:
            try:
                picture.png = _render(figure, picture.crop)
            finally:
                # A figure that cannot be drawn is the fault of one block, not of every later one.
                picture.is_stale = False
        is_wanted = even_unchanged or picture.png != earlier
        if is_wanted and picture.png is not None and picture.png not in self._captured:
            if len(self._captured) == self._most:
                raise RuntimeError(f"a block may draw at most {self._most} figures")
            self._captured.append(picture.png)


def is_drawing(value: object) -> bool:
    """Whether this is what a plotting call returns, such as `[<Line2D>]`, which is no result."""
    if isinstance(value, list | tuple):
        return any(isinstance(item, Artist) for item in value)
    return isinstance(value, Artist)


def _open_figures() -> list[Figure]:
    return [manager.canvas.figure for manager in Gcf.get_all_fig_managers()]


def _render(figure: Figure, crop: object) -> bytes | None:
    """None for a figure that has only its background, as from plt.savefig() after plt.show()."""
    if len(figure.get_children()) == 1:
        return None
    png = io.BytesIO()
    dpi = min(figure.dpi, LONGEST_SIDE / max(figure.get_size_inches()))
    _savefig(figure, png, format="png", dpi=dpi, bbox_inches=crop, metadata={"Software": None})
    return png.getvalue()
