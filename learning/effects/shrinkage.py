"""The Bayesian step: from evidence on each part to beliefs about effects on the return.

How much a point matters is not known beforehand, nor through which parts. So the prior is a
mixture over both, weighed by how well each size explains the evidence.
"""

from dataclasses import dataclass

import numpy as np

from learning.effects.parts import Parts
from learning.episodes import Floats

_SCALES = 2.0 ** np.arange(-3, 5)
"""Of one part's effects, over its usual size."""
_POINT_SCALES = np.array([0.2, 1, 2.5, 8])
_POINT_CHANCES = np.array([0.15, 0.63, 0.18, 0.04])
_PART_LOG_SPREAD = 0.8
_SCALE_CHANCES = np.exp(-((np.log(_SCALES / _POINT_SCALES[:, None]) / _PART_LOG_SPREAD) ** 2) / 2)
_SCALE_CHANCES /= _SCALE_CHANCES.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Evidence:
    """Normal likelihoods of the effects, one for each hypothesis about the baseline."""

    information: Floats
    """By hypothesis, effect and effect."""
    scores: Floats
    """By hypothesis, effect and part."""
    log_chances: Floats
    """By hypothesis and part: of the hypothesis and the data, if there were no effects."""


@dataclass(frozen=True)
class Posterior:
    means: Floats
    """By effect and part."""
    covariance: Floats
    """Of the effects on the return."""
    log_evidence: float


def shrink(evidence: Evidence, parts: Parts) -> Posterior:
    # Along these axes the effects are independent. Arrays are [hypothesis, axis, part, scale].
    precision, axes = np.linalg.eigh(evidence.information)
    scores = (axes.mT @ evidence.scores)[..., None]
    prior = (parts.sizes[:, None] * _SCALES) ** 2
    narrowing = 1 + np.maximum(precision, 0)[..., None, None] * prior
    variances = prior / narrowing
    means = scores * variances
    fits = (scores * means - np.log(narrowing)).sum(axis=1) / 2 + evidence.log_chances[..., None]
    chances, log_evidence = _weigh(fits)
    chances = chances[:, None]

    mean = (chances * means).sum(axis=3)
    own_mean = mean / np.maximum(chances.sum(axis=3), 1e-300)
    spread = (chances * (variances + (means - own_mean[..., None]) ** 2)).sum(axis=3)
    covariance = (axes * (spread @ parts.weights**2)[:, None]) @ axes.mT
    return Posterior((axes @ mean).sum(axis=0), covariance.sum(axis=0), log_evidence)


def _weigh(fits: Floats) -> tuple[Floats, float]:
    """From log likelihoods by hypothesis, part and scale: their chances, and the log evidence."""
    peak = fits.max(axis=(0, 2), keepdims=True)
    likelihood = np.exp(fits - peak)
    by_point_scale = likelihood.sum(axis=0) @ _SCALE_CHANCES.T
    joint = _POINT_CHANCES * by_point_scale.prod(axis=0)
    total = joint.sum()
    chances = likelihood * ((joint / total / by_point_scale) @ _SCALE_CHANCES)
    return chances, float(np.log(total) + peak.sum())


def own_variances(covariance: Floats, count: Floats) -> Floats:
    """Variances of independent arms whose differences would be about as uncertain as these.

    Leading axes are cells. What all arms share, such as their mean, has no bearing on a choice.
    """
    share = (count + 1) / (count + 1).sum(axis=-1, keepdims=True)
    with_mean = (covariance * share[..., None, :]).sum(axis=-1)
    of_mean = (with_mean * share).sum(axis=-1, keepdims=True)
    of_lead = np.diagonal(covariance, axis1=-2, axis2=-1) - 2 * with_mean + of_mean
    variances: Floats = np.maximum(of_lead, 0) / np.maximum(1 - share, 1e-12)
    return variances
