"""Regions on a circle."""

import numpy as np
import pytest
from scipy import stats

import symbayes as sb


@pytest.mark.parametrize("location", [0, 2, 3, -3.1])
def test_the_central_interval_of_an_angle_is_an_arc(location):
    region = sb.model(f"x ~ VonMises({location}, 4)").ask("interval(x, 0.95)")
    ends = np.angle(np.exp(1j * np.array(stats.vonmises(4, location).interval(0.95))))
    inner = [float(x) for x in region.boundary if abs(float(x)) != np.pi]
    assert sorted(inner) == pytest.approx(sorted(ends), rel=1e-8)
    assert region.contains(location)
