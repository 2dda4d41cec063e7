"""Store a graph's large matrices in eight bits.

onnxruntime's dynamic quantisation takes one scale for a whole batch, so a note's result would depend on its
neighbours. `MatMulNBits` scales each block of each character's vector by itself.
"""

from dataclasses import replace

import numpy as np
import onnx
from onnx import helper, numpy_helper

from ...corpus.errors import InputError
from ..session import Session
from ..tagger import NeuralTagger

BLOCK = 128
SMALLEST = 16_384
"""A matrix of fewer weights stays as it is. That takes in the last one, whose rounding would matter most."""
_DOMAIN = "com.microsoft"
_INT8_PRODUCTS = 4


def _in_blocks(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From (in, out): (out, block, BLOCK) bytes in which 128 is zero, and (out, block) steps."""
    blocks = np.pad(matrix.T, ((0, 0), (0, -len(matrix) % BLOCK))).reshape(matrix.shape[1], -1, BLOCK)
    steps = np.maximum(np.abs(blocks).max(axis=2), 1e-12) / np.float32(127)
    return (np.round(blocks / steps[..., None]) + 128).astype(np.uint8), steps


def _quantise(data: bytes) -> bytes:
    model = onnx.load_model_from_string(data)
    graph = model.graph
    stored = {tensor.name: tensor for tensor in graph.initializer}
    aliases = {node.output[0]: node.input[0] for node in graph.node if node.op_type == "Identity"}  # Shared weights.
    packed: dict[str, list[onnx.TensorProto]] = {}
    for node in graph.node:
        tensor = stored.get(aliases.get(node.input[1], node.input[1])) if node.op_type == "MatMul" else None
        if tensor is None or len(tensor.dims) != 2 or min(tensor.dims) < 64 or np.prod(tensor.dims) < SMALLEST:
            continue
        if tensor.name not in packed:
            arrays = _in_blocks(numpy_helper.to_array(tensor))
            packed[tensor.name] = [numpy_helper.from_array(a, f"{tensor.name}.{n}") for n, a in enumerate(arrays)]
        inputs = [node.input[0], *(part.name for part in packed[tensor.name])]
        shape = {"K": tensor.dims[0], "N": tensor.dims[1], "bits": 8, "block_size": BLOCK}
        new = helper.make_node("MatMulNBits", inputs, list(node.output), node.name, None, _DOMAIN)
        new.attribute.extend(helper.make_attribute(*own) for own in {**shape, "accuracy_level": _INT8_PRODUCTS}.items())
        node.CopyFrom(new)
    if not packed:
        raise InputError("The model has no large matrix left to quantise. Use it as it is.")

    used = {name for node in graph.node for name in node.input}
    for index in reversed(range(len(graph.node))):
        if graph.node[index].op_type == "Identity" and graph.node[index].output[0] not in {*used, "scores"}:
            del graph.node[index]
    used = {name for node in graph.node for name in node.input}
    for index in reversed(range(len(graph.initializer))):
        if graph.initializer[index].name not in used:
            del graph.initializer[index]
    graph.initializer.extend(part for parts in packed.values() for part in parts)
    model.opset_import.append(helper.make_opsetid(_DOMAIN, 1))
    return model.SerializeToString()


def quantised(tagger: NeuralTagger) -> NeuralTagger:
    graph = Session(_quantise(tagger.graph.data))
    provenance = replace(tagger.provenance, settings={**tagger.provenance.settings, "bits": 8})
    return NeuralTagger(tagger.labels, tagger.inputs, graph, tagger.decoder.transitions, provenance, tagger.threads)
