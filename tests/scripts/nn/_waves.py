"""Inputs without randomness, and a digest to compare results with those of PyTorch."""

import torch


def wave(*shape):
    count = torch.Size(shape).numel()
    return (torch.arange(count) * 1.37 + count % 7).sin().reshape(shape)


def filled(module):
    for parameter in module.parameters():
        parameter.data = wave(*parameter.shape).to(parameter.dtype) / 2
    return module


def digest(tensor):
    """A sum in which every position has its own weight."""
    return (tensor.double().flatten() * torch.arange(tensor.numel()).cos()).sum().item()


def near(tensor, expected):
    return abs(digest(tensor) - expected) < 2e-3
