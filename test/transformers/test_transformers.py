"""Whole transformers, through the Python package."""

import re

import kernsmith
import numpy as np
import pytest

from .networks import CAPACITY, MASKED, VOCABULARY, Decoder, Encoder

KINDS = ["float32", "int8", "int4", "int2", "blocks"]
PREFILL = 33
TOKENS = np.random.default_rng(3).integers(0, VOCABULARY, 2 * PREFILL + 6, np.int32)


def assert_close(actual, expected, kind):
    """Row by row. With integer weights, each product has the noise of 8-bit activations."""
    errors = np.linalg.norm(actual - expected, axis=-1) / np.linalg.norm(expected, axis=-1)
    assert errors.max() < (1e-5 if kind == "float32" else 0.08)


def encode(model, visible):
    mask = np.where(visible, 0, MASKED).astype(np.float32).reshape(1, 1, 1, -1)
    return model.call("encode", {"tokens": TOKENS[None], "mask": mask})["states"][0]


def decode(model, in_place=True, tokens=TOKENS):
    """The logits of two prefills and then of one token at a time."""
    caches = {name: np.zeros(shape, np.float32) for name, shape in Decoder.CACHES.items()}
    positions = np.arange(len(tokens), dtype=np.int32)
    logits = []
    for part in np.split(positions, [PREFILL, *range(2 * PREFILL, len(tokens))]):
        mask = np.where(np.arange(CAPACITY) <= part[:, None], 0, MASKED).astype(np.float32)
        inputs = {"tokens": tokens[None, part], "input_pos": part, "mask": mask[None, None]}
        signature = "decode" if len(part) == 1 else f"prefill_{PREFILL}"
        outputs = model.call(signature, inputs | caches, out=caches if in_place else None)
        if not in_place:
            caches = {name: outputs[name] for name in caches}
        logits.append(outputs["logits"][0])
    return np.concatenate(logits)


@pytest.mark.parametrize("kind", KINDS)
def test_encoder(kind):
    network = Encoder(kind, len(TOKENS))
    visible = np.arange(len(TOKENS)) < 50
    states = encode(kernsmith.Model(network.file()), visible)
    assert_close(states, network.states(TOKENS, visible), kind)
    assert np.array_equal(encode(kernsmith.Model(network.file(), threads=3), visible), states)


@pytest.mark.parametrize("kind", KINDS)
def test_decoder(kind):
    network = Decoder(kind, PREFILL)
    model = kernsmith.Model(network.file())
    logits = decode(model)
    assert_close(logits, network.logits(TOKENS), kind)
    assert np.array_equal(decode(model, in_place=False), logits)
    assert np.array_equal(decode(kernsmith.Model(network.file(), threads=3)), logits)


@pytest.mark.parametrize("kind", ["float32", "blocks"])
def test_decoder_without_vectors(kind):
    network = Decoder(kind, PREFILL)
    logits = decode(kernsmith.Model(network.file(), max_isa="scalar"))
    assert_close(logits, network.logits(TOKENS), kind)


@pytest.mark.parametrize("token", [-1, VOCABULARY])
def test_a_token_out_of_range_is_an_error(token):
    model = kernsmith.Model(Decoder("blocks", PREFILL).file())
    with pytest.raises(kernsmith.Error, match=f"id {token}"):
        decode(model, tokens=np.where(np.arange(len(TOKENS)) == 5, token, TOKENS).astype(np.int32))


@pytest.mark.parametrize("kind", KINDS)
def test_every_isa_with_fma_gives_the_same_bytes(cli, kind):
    file = Decoder(kind, PREFILL).file()
    isas = next(line for line in cli("info").splitlines() if line.startswith("ISAs:")).split()
    fusing = [isa for isa in isas if re.match("avx2|avxvnni|avx512|amx|neon", isa)]
    if len(fusing) < 2:
        pytest.skip("this CPU has only one ISA with FMA, or none")
    expected = decode(kernsmith.Model(file))
    for isa in fusing:
        assert np.array_equal(decode(kernsmith.Model(file, max_isa=isa)), expected), isa
