"""BP-sLDA in dense float64 NumPy, written from the formulas in docs/algorithm.md.

It shares no code with the package and has none of its float32 bounds. Symbols are those of the
formulas: ``phi`` is words by topics with columns that sum to one, ``u`` is outputs by topics,
``a`` is alpha - 1, ``x`` the weighted counts, and ``g`` the objective's negative gradient.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy.special import expit, log_softmax, rel_entr, softmax

DISTANCES = {
    "line_search_kl": lambda new, old: rel_entr(new, old).sum(),
    "line_search_l1": lambda new, old: np.abs(new - old).sum() ** 2 / 2,
}


@dataclass
class Model:
    phi: np.ndarray
    u: np.ndarray
    a: np.ndarray
    word_weights: np.ndarray
    step_rule: str
    n_layers: int
    step_size: float
    log_counts: bool = False
    head: str = "none"
    gamma: float = 1.0

    def weight_counts(self, counts):
        return self.word_weights * (np.log2(1 + counts) if self.log_counts else counts)


def compute_objective(phi, a, x, theta):
    return -x @ np.log(phi @ theta) - a @ np.log(theta)


def search_step_size(distance, phi, a, x, theta, g, step_size, margin):
    """Halve ``step_size`` until the objective is below the mirror descent bound."""
    for _ in range(80):
        next_theta = softmax(np.log(theta) + step_size * g)
        bound = compute_objective(phi, a, x, theta) - g @ (next_theta - theta)
        bound += (1 + margin) * distance(next_theta, theta) / step_size
        if next_theta.min() > 0 and compute_objective(phi, a, x, next_theta) <= bound:
            break
        step_size /= 2
    return step_size


def infer_proportions(model, counts, pseudo_word=None, step_sizes=None, margin=0.0):
    """Run Algorithm 1. Return theta, and each layer's (theta, g, step size, next theta).

    ``pseudo_word`` is an additional word, as (row of phi, count). ``step_sizes`` replaces the line
    search. ``margin`` scales the line search's distance by 1 + margin, to decide near ties.
    """
    phi, x, a = model.phi[counts > 0], model.weight_counts(counts)[counts > 0], model.a
    if pseudo_word is not None and pseudo_word[0].any():
        phi, x = np.vstack([phi, pseudo_word[0]]), np.append(x, pseudo_word[1])
    theta, step_size, layers = np.full(len(a), 1 / len(a)), model.step_size, []
    for layer_index in range(model.n_layers):
        g = phi.T @ (x / (phi @ theta)) + a / theta
        if step_sizes is not None:
            step_size = step_sizes[layer_index]
        elif distance := DISTANCES.get(model.step_rule):
            step_size = search_step_size(distance, phi, a, x, theta, g, 2 * step_size, margin)
        direction = np.log(g) if model.step_rule == "power" else g
        next_theta = softmax(np.log(theta) + step_size * direction)
        layers.append((theta, g, step_size, next_theta))
        theta = next_theta
    return theta, layers


def compute_outputs(model, theta):
    scores = model.u @ theta
    if model.head == "gaussian":
        return scores
    return (softmax if model.head == "softmax" else expit)(model.gamma * scores)


def compute_head_loss(model, theta, y):
    """Return the loss, and its gradient with respect to the scores U theta."""
    scores, gamma = model.u @ theta, model.gamma
    if model.head == "gaussian":
        residual = np.nan_to_num(scores - y)
        return residual @ residual / (2 * gamma), residual / gamma
    if model.head == "softmax":
        y = np.eye(len(scores))[int(y[0])]
        loss = -y @ log_softmax(gamma * scores)
    else:
        loss = np.sum(np.logaddexp(0, gamma * scores) - y * gamma * scores)
    return loss, gamma * (compute_outputs(model, theta) - y)


def compute_label_gradients(model, counts, y, weight=1.0, error_limit=np.inf):
    """Run Algorithm 3. Return the loss, and its gradients for phi, U and ln(word weights)."""
    x = model.weight_counts(counts)
    theta, layers = infer_proportions(model, counts)
    loss, score_gradient = compute_head_loss(model, theta, y)
    score_gradient = weight * np.clip(score_gradient, -error_limit, error_limit)
    theta_gradient = model.u.T @ score_gradient
    phi_gradient, weight_gradient, _ = backpropagate_layers(model, x, layers, theta_gradient)
    return weight * loss, phi_gradient, np.outer(score_gradient, theta), weight_gradient


def backpropagate_layers(model, x, layers, theta_gradient):
    """Return the gradients of theta_gradient' theta for phi, ln(x) and an offset to every g."""
    phi = model.phi
    phi_gradient, log_count_gradient, offset_gradient = np.zeros_like(phi), np.zeros_like(x), 0.0
    for theta, g, step_size, next_theta in reversed(layers):
        xi = theta_gradient - next_theta @ theta_gradient
        v = (step_size / g if model.step_rule == "power" else step_size) * next_theta * xi
        r = x / (phi @ theta)
        q = (phi @ v) * x / (phi @ theta) ** 2
        phi_gradient += np.outer(r, v) - np.outer(q, theta)
        log_count_gradient += r * (phi @ v)
        offset_gradient += v.sum()
        theta_gradient = next_theta * xi / theta - phi.T @ q - model.a * v / theta**2
    return phi_gradient, log_count_gradient, offset_gradient


def compute_word_contributions(model, counts, direction):
    """Return each present word's contribution to direction' theta, as in docs/explain.md."""
    x = model.weight_counts(counts)

    def evaluate_path_point(t):
        scaled = replace(model, word_weights=t * model.word_weights)
        return infer_proportions(scaled, counts, (np.ones(len(model.a)), (1 - t) * x.sum()))

    nodes, weights = ([1], [2]) if model.step_rule in DISTANCES else leggauss(4)
    contributions = 0
    for t, weight in zip(np.add(nodes, 1) / 2, np.divide(weights, 2), strict=True):
        _, layers = evaluate_path_point(t)
        _, word_gradient, neutral_gradient = backpropagate_layers(model, t * x, layers, direction)
        contributions += weight * (word_gradient / t - x * neutral_gradient)[counts > 0]
    total = direction @ (evaluate_path_point(1)[0] - evaluate_path_point(0)[0])
    residual = total - contributions.sum()
    aligned = np.maximum(np.sign(residual) * contributions, 0)
    fractions = aligned / aligned.sum() if aligned.any() else 1 / len(contributions)
    return contributions + residual * fractions


def compute_word_gradients(model, counts, pseudo_word=None):
    """Return BP-LDA's word loss, and its gradient for phi at constant theta."""
    x, theta = model.weight_counts(counts), infer_proportions(model, counts, pseudo_word)[0]
    return -x @ np.log(model.phi @ theta), -np.outer(x / (model.phi @ theta), theta)


def compute_masked_word_gradients(model, counts, mask, mask_rate, unmasked_loss_weight):
    """Remove up to one count of each word in ``mask`` from inference, and upweight its loss."""
    x = model.weight_counts(counts)
    unweighted = replace(model, word_weights=np.ones(len(x)), log_counts=False)
    theta = infer_proportions(unweighted, x - mask * np.minimum(x, 1))[0]
    x = x * (unmasked_loss_weight + mask * (1 - unmasked_loss_weight) / mask_rate)
    return -x @ np.log(model.phi @ theta), -np.outer(x / (model.phi @ theta), theta)


def compute_topic_likelihoods(model, y):
    """Return the row of phi of the pseudo-word that represents the label ``y`` in inference."""
    if model.head == "softmax":
        return model.u[int(y[0])]
    alignment = np.nan_to_num(y) @ model.u
    return alignment if model.head == "sigmoid" else (1 + np.clip(alignment, -1, 1)) / 2


def sum_results(results):
    """Sum the documents' result tuples elementwise."""
    return [sum(values) for values in zip(*results, strict=True)]


class MirrorDescentOptimizer:
    """Algorithm 2's step. ``prior`` is (beta - 1) / D."""

    def __init__(self, model, learning_rate, epsilon, prior, coef_learning_rate):
        self.model, self.epsilon, self.prior = model, epsilon, prior
        self.learning_rate, self.coef_learning_rate = learning_rate, coef_learning_rate
        self.step_count, self.squared_gradients = 0, 0.0

    def train_batch(self, batch, targets=None):
        model = self.model
        if targets is None:
            loss, phi_gradient = sum_results(compute_word_gradients(model, row) for row in batch)
        else:
            loss, phi_gradient, u_gradient, _ = sum_results(
                map(compute_label_gradients, [model] * len(batch), batch, targets, strict=True)
            )
            model.u = model.u - self.coef_learning_rate * u_gradient / len(batch)
        delta = phi_gradient / len(batch) - self.prior / model.phi
        self.step_count += 1
        self.squared_gradients += (delta**2).sum(axis=0)
        rms_gradient = np.sqrt(self.squared_gradients / (self.step_count * len(delta)))
        mu = self.learning_rate / (rms_gradient + self.epsilon)
        model.phi = softmax(np.log(model.phi) - mu * delta, axis=0)
        return loss


class RowOptimizer:
    """Stores phi as each word's fixed mass times its distribution over the topics."""

    def __init__(self, model, rows):
        self.model, self.masses = model, rows.sum(axis=1, keepdims=True)
        self.distributions = rows / self.masses

    def set_distributions(self, values):
        """Normalize the rows of ``values``, and recompute all of phi."""
        self.distributions = values / values.sum(axis=1, keepdims=True)
        rows = self.masses * self.distributions
        self.model.phi = rows / rows.sum(axis=0)


class AdagradOptimizer(RowOptimizer):
    """AdaGrad on the logarithms of the distributions and of the word weights, and Adam on U."""

    def __init__(
        self, model, rows, proximal_weight, learning_rate, weight_learning_rate, coef_learning_rate
    ):
        super().__init__(model, rows)
        self.proximal_weight, self.initial_distributions = proximal_weight, self.distributions
        self.learning_rate, self.weight_learning_rate = learning_rate, weight_learning_rate
        self.coef_learning_rate = coef_learning_rate
        self.squared_gradients = self.weight_squared_gradients = 0
        self.step_count = self.first_moment = self.second_moment = 0

    def train_batch(self, batch, targets, weights, error_limit):
        model = self.model
        loss, phi_gradient, u_gradient, weight_gradient = sum_results(
            compute_label_gradients(model, *document, error_limit)
            for document in zip(batch, targets, weights, strict=True)
        )
        document_counts = (batch > 0).sum(axis=0)[:, None]
        displacement = self.distributions - self.initial_distributions
        gradient = model.phi * phi_gradient + self.proximal_weight * document_counts * displacement
        self.squared_gradients += gradient**2
        step = self.learning_rate * gradient / (np.sqrt(self.squared_gradients) + 1e-4)
        self.set_distributions(self.distributions * np.exp(-step))

        self.weight_squared_gradients += weight_gradient**2
        scaled = weight_gradient / (np.sqrt(self.weight_squared_gradients) + 0.025)
        model.word_weights = model.word_weights * np.exp(-self.weight_learning_rate * scaled)

        self.step_count += 1
        self.first_moment = 0.9 * self.first_moment + 0.1 * u_gradient / len(batch)
        self.second_moment = 0.99 * self.second_moment + 0.01 * (u_gradient / len(batch)) ** 2
        mean = self.first_moment / (1 - 0.9**self.step_count)
        mean_square = self.second_moment / (1 - 0.99**self.step_count)
        model.u = model.u - self.coef_learning_rate * mean / (np.sqrt(mean_square) + 1e-8)
        return loss


class OnlineEMOptimizer(RowOptimizer):
    def train_batch(self, batch, pseudo_words, retained_count, pseudocount):
        loss, phi_gradient = sum_results(
            map(compute_word_gradients, [self.model] * len(batch), batch, pseudo_words, strict=True)
        )
        return self.apply_gradient(batch, loss, phi_gradient, retained_count, pseudocount)

    def apply_gradient(self, batch, loss, phi_gradient, retained_count, pseudocount):
        """Take the M step from the word loss's gradient. Return ``loss``."""
        pseudocounts = pseudocount * (batch > 0).sum(axis=0)[:, None]
        expected_counts = -phi_gradient * self.model.phi
        self.set_distributions(retained_count * self.distributions + expected_counts + pseudocounts)
        return loss
