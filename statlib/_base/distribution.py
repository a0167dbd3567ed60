"""What every law in `statlib.distributions` can do, and how it gives a p-value."""

import numpy as np

from statlib._base.checks import Values, probability


class Distribution:
    """What a test needs from the law of its statistic."""

    discrete = False

    def pdf(self, x: Values) -> Values:
        """The density at x or, for a discrete law, P(X = x)."""
        raise NotImplementedError

    def cdf(self, x: Values) -> Values:
        """P(X ≤ x)."""
        raise NotImplementedError

    def sf(self, x: Values) -> Values:
        """P(X > x), accurate even where 1 − cdf(x) would round to 0."""
        raise NotImplementedError

    def quantile(self, p: Values) -> Values:
        """The smallest x with P(X ≤ x) ≥ p."""
        raise NotImplementedError

    def critical(self, alpha: Values) -> Values:
        """The smallest x with P(X > x) ≤ alpha."""
        return self.quantile(1 - probability(alpha))

    def support(self, low: float, high: float) -> np.ndarray:
        """The values of a discrete law between low and high, thinned if there are very many."""
        high = min(high, self.quantile(1))
        return np.arange(np.floor(low), high + 1, max(1, (high - low) // 400))

    def p_value(self, x: Values, alternative: str = "two-sided") -> Values:
        """The probability of a value as extreme as x; two-sided, twice the smaller tail."""
        if alternative == "less":
            return self.cdf(x)
        if alternative == "greater":
            return self.sf(x) + self.pdf(x) if self.discrete else self.sf(x)
        return np.minimum(1, 2 * np.minimum(self.cdf(x), self.p_value(x, "greater")))
