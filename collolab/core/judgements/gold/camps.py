"""Which raters are scored together: panels that share no item are kept apart, and so are a panel's camps."""

from collections.abc import Iterator

import numpy as np
from scipy.special import betaln, log_ndtr

from collolab.core.judgements.panel import Panel, ratio

# Fewer raters cannot tell their leniency from their items' level. Many such sets are the fixed lists of one study.
RATERS_OF_A_PANEL, SHARE_OF_A_PANEL, LISTS_OF_A_STUDY = 20, 0.05, 4
SMALLEST_CAMP, MOST_CAMPS = 3, 6
# Raters whose answers correlate less than this with each other are noisy, and no camp.
LEAST_AGREEMENT = 0.25
# Camps whose opinions correlate more than this are one.
ALIKE = 0.8
# A few raters who just mirror the rest have read the scale backwards.
MIRRORED, SHARE_BACKWARDS = -0.7, 0.1
# With fewer pairs of ratings of one item than this for each rater, no camp could be told from chance.
LEAST_PAIRS = 10
_POWER_STEPS, _REFINEMENTS = 15, 8


def separate_panels(ratings: Panel) -> Iterator[tuple[Panel, np.ndarray]]:
    """Each panel, and which items it scores.

    An item that only one survey or file has ratings of is scored within that, so a follow-up moves no other score.
    """
    unscored = ratings.per_item > 0
    for source in [*map(ratings.of_raters, ratings.sources), ratings]:
        sets = _linked_sets(source)
        for number in np.unique(sets[source.present]):
            panel = source.of_raters(sets == number)
            items = unscored & (panel.per_item == ratings.per_item)
            unscored &= ~items
            if items.any():
                yield panel, items


def _linked_sets(panel: Panel) -> np.ndarray:
    """A number per rater, which is equal for those whom a chain of shared items connects, and for a study's lists."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    one_of_its_raters = np.zeros(panel.items, np.int64)
    one_of_its_raters[panel.item] = panel.rater
    links = coo_array((np.ones(len(panel)), (panel.rater, one_of_its_raters[panel.item])), shape=(panel.raters,) * 2)
    _, sets = connected_components(links, directed=False)
    raters, ratings = np.bincount(sets, panel.present), np.bincount(sets, panel.per_rater)
    is_small = (raters < RATERS_OF_A_PANEL) | (ratings < SHARE_OF_A_PANEL * len(panel))
    if np.count_nonzero(raters[is_small]) >= LISTS_OF_A_STUDY:
        sets[is_small[sets]] = -1
    return sets


def find_camps(panel: Panel) -> list[np.ndarray]:
    """The raters of each camp, the largest first. They agree with each other, and less with the rest."""
    scores = panel.standardised()
    camps: list[np.ndarray] = []
    unsplit = [panel.present]
    while unsplit:
        members = unsplit.pop(0)
        has_room = len(camps) + len(unsplit) + 2 <= MOST_CAMPS
        if has_room and (sides := _split(scores.of_raters(members).shared(), members)):
            unsplit += sides
        else:
            camps.append(members)
    return sorted(camps, key=lambda camp: (-camp.sum(), camp.argmax()))


def _split(scores: Panel, members: np.ndarray) -> list[np.ndarray]:
    """The members as two camps, or nothing if they form just one."""
    size = members.sum()
    if size < 2 * SMALLEST_CAMP or _correlation_within(scores)[1] < LEAST_PAIRS * size:
        return []
    side = _main_disagreement(scores) > 0
    for _ in range(_REFINEMENTS):
        before = side
        if side[members].mean() > 0.5:
            side = ~side
        # The smaller side anew: those who follow its other raters more than the rest, by half a standard error.
        contrast = scores.predicted_by(side) - scores.predicted_by(~side)
        side = scores.rater_sums(scores.value * contrast) > np.sqrt(scores.rater_sums(contrast**2)) / 2
        if not SMALLEST_CAMP <= side.sum() <= size - SMALLEST_CAMP:
            return []
        if np.mean(side[members] != before[members]) < 0.01:
            break
    return [side, members & ~side] if _are_camps(scores.of_raters(side), scores.of_raters(~side)) else []


def _main_disagreement(scores: Panel) -> np.ndarray:
    """The raters' loadings on the first principal component of what the consensus leaves unexplained."""
    consensus = scores.predicted_by(scores.present)
    slope = np.nan_to_num(ratio(scores.rater_sums(scores.value * consensus), scores.rater_sums(consensus**2)))
    residuals = scores.value - slope.clip(0)[scores.rater] * consensus
    lengths = np.sqrt(scores.rater_sums(residuals**2)) + 1e-9
    matrix = scores.matrix(residuals / lengths[scores.rater])
    transposed = matrix.T
    # The power method. It starts from the data, so that the raters' order only matters where they are exactly alike.
    loadings = slope - slope[scores.present].mean()
    loadings += np.random.default_rng(0).normal(0, 1e-6, scores.raters)
    for _ in range(_POWER_STEPS):
        loadings = transposed @ (matrix @ loadings)
        loadings /= np.linalg.norm(loadings) or 1
    return loadings


def _are_camps(one: Panel, other: Panel) -> bool:
    """Whether each side, the smaller first, agrees within itself and more than with the other, beyond chance."""
    sizes = np.array([one.present.sum(), other.present.sum()])
    within, pairs = np.transpose([_correlation_within(one), _correlation_within(other)])
    # Raters who were sorted by a few items agree on those by that alone.
    within -= sizes.sum() / max(len(one) + len(other), 1)
    pairs_between = one.per_item @ other.per_item
    if within.min() < LEAST_AGREEMENT or not pairs_between:
        return False
    between = one.item_sums() @ other.item_sums() / pairs_between
    usual = np.sqrt(within.prod())
    error = np.sqrt(max(1 - usual, 0.1) * ((0.25 / pairs).sum() + 1 / pairs_between))
    beyond_guessing = np.sqrt(within**2 * pairs + between**2 * pairs_between)
    z = min(*beyond_guessing, (usual - between) / error)
    # Of all the splits with these sizes, chance would make fewer than one look so clear.
    is_real = log_ndtr(-z) - betaln(*sizes + 1) < np.log(sizes.sum() + 1)
    # Guessers who have strayed into the smaller side dilute its agreement, and do not count towards its size.
    mirrorers = sizes[0] * min(-between / within[1], 1)
    read_backwards = between < MIRRORED * usual and mirrorers < SHARE_BACKWARDS * sizes.sum()
    return is_real and between < ALIKE * usual and not read_backwards


def _correlation_within(scores: Panel) -> tuple[float, float]:
    """The mean product of two raters' z-scores for one item, and the number of such pairs."""
    sums, counts = scores.item_sums(), scores.per_item
    pairs = counts @ (counts - 1) / 2
    return (sums @ sums - scores.value @ scores.value) / max(2 * pairs, 1), pairs
