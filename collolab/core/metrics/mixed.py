"""Linear mixed models with crossed random effects, fitted by GPBoost with maximum likelihood."""

import logging
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from collolab.core.base.errors import InputError

# Above this many ratings, factoring the random effects' matrix takes longer than solving by iteration.
_EXACT_UP_TO = 10_000
_MOST_STEPS = 200
# Of the ratings' variance. A variance that starts nearer to 0 stays there.
_LEAST_START = 0.01


@dataclass
class Formula:
    """Columns of a table with `rating`. Each slope is a column and the factor by whose levels its effect varies."""

    fixed: list[str]
    intercepts: list[str]
    slopes: list[tuple[str, str]]


class Fit(NamedTuple):
    formula: Formula  # the one that converged
    coefficients: dict[str, np.ndarray]  # the estimate and its standard error, by column
    aic: float
    variances: dict[object, float]  # of the residual, each intercept and each slope


def fit(table: pd.DataFrame, formula: Formula, like: Fit | None = None) -> Fit:
    """What does not converge is tried without slopes, then without one factor after another from the last.

    Starting from a similar model's variances saves most steps.
    """
    if found := _fit(table, formula, like):
        return found
    if formula.slopes:
        return fit(table, replace(formula, slopes=[]), like)
    if len(formula.intercepts) > 1:
        return fit(table, replace(formula, intercepts=formula.intercepts[:-1]), like)
    raise InputError("A model does not converge, nor does any simpler one. It needs more ratings.")


def _fit(table: pd.DataFrame, formula: Formula, like: Fit | None) -> Fit | None:
    import gpboost

    # Or it prints amid a command's table. Each thread has to be told.
    gpboost.register_logger(logging.getLogger(__name__))
    gpboost.basic._LIB.LGBM_RegisterLogCallback(gpboost.basic._LIB.callback)
    ratings = table["rating"].to_numpy(float)
    design = np.column_stack([np.ones(len(table)), table[formula.fixed]])
    slopes: dict[str, object] = {}
    if formula.slopes:
        slopes["group_rand_coef_data"] = table[[column for column, _ in formula.slopes]].to_numpy()
        slopes["ind_effect_group_rand_coef"] = [formula.intercepts.index(by) + 1 for _, by in formula.slopes]
    is_exact = len(table) <= _EXACT_UP_TO or len(formula.intercepts) == 1
    parts: list[object] = ["residual", *formula.intercepts, *formula.slopes]
    # An iterative likelihood is too rough for the finer tolerance.
    settings = {"maxit": _MOST_STEPS, "delta_rel_conv": 1e-8 if is_exact else 1e-6}
    if like:
        start = [like.variances.get(part, 0) for part in parts]
        settings["init_cov_pars"] = np.maximum(start, _LEAST_START * ratings.var())
    try:
        model = gpboost.GPModel(
            group_data=np.column_stack([pd.factorize(table[factor])[0] for factor in formula.intercepts]),
            matrix_inversion_method="cholesky" if is_exact else "iterative",
            num_parallel_threads=1,
            **slopes,
        )
        model.fit(ratings, design, settings)
        estimates = model.get_coef(std_err=True, format_pandas=False).T[1:]
    except gpboost.basic.GPBoostError:
        return None
    if model._get_num_optim_iter() >= _MOST_STEPS or not np.isfinite(estimates).all():
        return None
    aic = 2 * (model.get_current_neg_log_likelihood() + design.shape[1] + len(parts))
    variances = dict(zip(parts, np.ravel(model.get_cov_pars(format_pandas=False)), strict=True))
    return Fit(formula, dict(zip(formula.fixed, estimates, strict=True)), aic, variances)
