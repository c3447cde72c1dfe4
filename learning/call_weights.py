"""How much CBRL counts each decision of one call, under the latest estimates."""

import numpy as np

from dialogue_apps.flow.settings import Learning
from learning import cbrl
from learning.episodes import Floats, Log, from_logs
from learning.points import PointLog, split_by_point
from learning.results import Results


def weights_of(log: Log, results: Results, settings: Learning) -> list[float]:
    """From 0 to 1, for the decisions that learning reads: the call's first, all or none."""
    episodes = from_logs([(0, log)])
    if results.spread is None or not len(episodes.decisions):
        return []
    points = split_by_point(episodes)
    tables = [_stored_q(point, results) for point in points]
    scaled_tau = settings.tau / results.spread
    log_weights = cbrl.log_weights_under(tables, episodes, points, settings.gamma, scaled_tau)
    return [float(weight) for weight in np.exp(log_weights)]


def _stored_q(point: PointLog, results: Results) -> Floats:
    """Results keep one estimate for each arm, over all contexts."""
    known = results.points[point.name].arms if point.name in results.points else {}
    estimates = [known[arm].estimate if arm in known else None for arm in point.arms]
    return np.tile(np.array(estimates, float), (len(point.contexts), 1))
