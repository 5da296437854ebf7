"""Loads the libraries, and uses them once, since much of their cost comes at first use."""

import io
import site

import matplotlib.pyplot as plt
import numpy
from matplotlib.mathtext import MathTextParser

from . import seeds


def warm() -> None:
    # Python runs with -S, to hide the machine's own packages, and so lacks exit() and quit().
    site.setquit()
    seeds.install()
    _calculate()
    _draw()


def _calculate() -> None:
    import sympy

    x, y = sympy.symbols("x y")
    str(sympy.simplify(sympy.solve([x**2 - 2, x + y - 1], [x, y])[0][1]))
    numpy.linalg.solve(numpy.eye(2), numpy.ones(2))


def _draw() -> None:
    figure, axes = plt.subplots()
    axes.plot([0, 1], label=r"$\sqrt{x}$")
    axes.legend()
    figure.savefig(io.BytesIO(), format="png")
    plt.close(figure)
    # Parsed formulas hold open font files, which a trace's process does not inherit.
    MathTextParser._parse_cached.cache_clear()
