# modes: static
import numpy as np
import torch
from jaxtyping import Float


def principal_axes(samples: Float[np.ndarray, "N D"]):
    centred = np.nan_to_num(samples - samples.mean(axis=0))  # shape: [N, D]
    # The covariance of one variable has no axes, and D may be 1.
    np.cov(centred, rowvar=False)  # shape: [...]
    covariance = centred.T @ centred / len(samples)  # shape: [D, D]
    directions = np.linalg.eigh(covariance)[1]  # shape: [D, D]
    np.percentile(centred, [25, 75], axis=0)  # shape: [2, D]
    return directions @ centred  # error: inner-size-mismatch


def least_squares(features: Float[np.ndarray, "N D"], targets: Float[np.ndarray, "N"]):
    design = np.c_[np.ones(len(features)), features]  # shape: [N, D + 1]
    weights = np.linalg.solve(design.T @ design, design.T @ targets)  # shape: [D + 1]
    np.convolve(targets, np.ones(3))  # shape: [N + 2]
    return features @ weights  # error: inner-size-mismatch


def patches(images: Float[np.ndarray, "B C H W"]):
    batch, channels, height, width = images.shape
    padded = np.pad(images, [(0, 0), (0, 0), (1, 1), (1, 1)])  # shape: [B, C, H + 2, W + 2]
    columns = np.zeros((batch, channels, 3, 3, height, width))
    for i in range(3):
        for j in range(3):
            columns[:, :, i, j] = padded[:, :, i : i + height, j : j + width]
    return columns.transpose(0, 4, 5, 1, 2, 3).reshape(-1, channels * 9)  # shape: [B*H*W, 9*C]


def recurrence(steps: Float[np.ndarray, "T B 8"]):
    state, states = np.zeros((steps.shape[1], 16)), []
    for step in steps:
        state = np.tanh(step @ np.ones((8, 16)) + state)
        states.append(state)
    np.array(states)  # shape: [?, B, 16]
    np.vstack(states)  # shape: [?, 16]
    torch.stack([torch.from_numpy(one) for one in states], 1)  # shape: [B, ?, 16]
    return np.stack(states, axis=1) @ np.ones((8, 2))  # error: inner-size-mismatch


def best_scores(scores: Float[np.ndarray, "*batch T S"]):
    best = np.argsort(scores)[..., :1]
    return np.take_along_axis(scores, best, -1)  # shape: [..., T, 1]


def unannotated(array, options, low, high, amount):
    np.random.uniform(low, high, size=(4, 3))  # shape: [4, 3] float64
    np.random.choice(options, 5)  # shape: [5]
    np.roll(np.ones((3, 4)), amount, axis=0)  # shape: [3, 4] float64
    np.pad(np.ones((3, 4)), amount)  # shape: [?, ?] float64
    np.hstack([array, np.ones((3, 4))])  # shape: [3, ?]


def train():
    images = np.load("missing.npy").reshape(-1, 784).astype(np.float32)  # shape: [?, 784] float32
    first, second = np.random.randn(784, 64), np.random.randn(64, 10)
    for start in range(0, len(images), 32):
        batch = images[start : start + 32]
        hidden = np.maximum(0, batch @ first)
        error = hidden @ second - 1
        second -= 0.1 * hidden.T @ error
        first -= 0.1 * batch.T @ (error @ second.T * (hidden > 0))
    first -= 0.1 * second  # error: broadcast-mismatch


def jittered(points):
    # Unlike reshape, randn takes no tuple, so it is not handed the shape as one.
    noise = np.random.randn(*points.shape)
    return np.ones(6).reshape(*noise.shape, 2)  # shape: [..., 2]
