"""DETR (Carion et al., 2020) as an ONNX graph that finds people in a picture of any even size.

The graph takes `pixels`, RGB bytes of shape [height, width, 3]. It gives `scores`, each candidate's
probability of being a person, and `boxes`, its [x0, y0, x1, y1] as shares of the picture.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Array = NDArray[Any]

BACKBONE = "model.backbone.conv_encoder.model"
WIDTH, HEADS, LAYERS, CANDIDATES = 256, 8, 6, 100
PERSON = 1  # COCO's number for the class.


def floats(values: object) -> Array:
    return np.asarray(values, np.float32)


def integers(*values: int) -> Array:
    return np.asarray(values, np.int64)


class Graph:
    """Collects nodes. Tensors are known by their names."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | Array, name: str = "", **attributes: Any) -> str:
        names = [self.constant(x) if isinstance(x, np.ndarray) else x for x in inputs]
        name = name or f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [name], name, **attributes))
        return name

    def constant(self, values: Array) -> str:
        self.constants.append(numpy_helper.from_array(values, f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def parameters(self, layer: str) -> tuple[Array, Array]:
        return self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]

    def folded(self, layer: str, norm: str) -> tuple[Array, Array]:
        """A convolution's kernel and bias, with its batch normalisation folded in."""
        gain, bias = self.parameters(norm)
        gain = gain / np.sqrt(self.weights[f"{norm}.running_var"] + 1e-5)
        kernel = self.weights[f"{layer}.weight"] * gain[:, None, None, None]
        # A few channels are dead. Left as tiny numbers, they would overflow a quantised bias.
        kernel[np.abs(kernel).max(axis=(1, 2, 3)) < 1e-4] = 0
        return kernel, bias - gain * self.weights[f"{norm}.running_mean"]

    def convolve(self, x: str, layer: str, norm: str, stride: int = 1) -> str:
        kernel, bias = self.folded(layer, norm)
        return self.op(
            "Conv", x, kernel, bias, strides=[stride] * 2, pads=[kernel.shape[2] // 2] * 4
        )

    def linear(self, x: str, layer: str) -> str:
        matrix, bias = self.parameters(layer)
        return self.op("Add", self.op("MatMul", x, matrix.T), bias)

    def normalize(self, x: str, layer: str) -> str:
        return self.op("LayerNormalization", x, *self.parameters(layer))


def first_layer(g: Graph, pixels: str) -> str:
    """ResNet's 7x7 convolution of stride 2, as a 4x4 one over cells of 2x2 pixels.

    The result is the same, but ONNX Runtime is far quicker with twelve channels than with three.
    """
    cells = g.op("Div", g.op("Shape", pixels, end=2), integers(2, 2))
    rows = g.op("Gather", cells, integers(0))
    x = g.op("Reshape", pixels, g.op("Concat", rows, integers(2, -1, 6), axis=0))
    x = g.op("Transpose", x, perm=[0, 2, 1, 3])
    shape = g.op("Concat", integers(1), cells, integers(12), axis=0)
    x = g.op("Cast", g.op("Reshape", x, shape), to=TensorProto.FLOAT)
    # The mean and deviation of ImageNet's pixels, which the backbone was trained to expect.
    # They are expanded first, since ONNX Runtime is slow to broadcast short rows.
    x = g.op("Sub", x, g.op("Expand", floats([123.675, 116.28, 103.53] * 4), shape))
    x = g.op("Div", x, g.op("Expand", floats([58.395, 57.12, 57.375] * 4), shape))

    kernel, bias = g.folded(f"{BACKBONE}.conv1", f"{BACKBONE}.bn1")
    kernel = np.pad(kernel, [(0, 0), (0, 0), (1, 0), (1, 0)]).reshape(64, 3, 4, 2, 4, 2)
    kernel = kernel.transpose(0, 3, 5, 1, 2, 4).reshape(64, 12, 4, 4)
    x = g.op("Transpose", x, perm=[0, 3, 1, 2])
    return g.op("Relu", g.op("Conv", x, kernel, bias, pads=[2, 2, 1, 1]))


def resnet50(g: Graph, pixels: str) -> str:
    x = first_layer(g, pixels)
    x = g.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, blocks in enumerate((3, 4, 6, 3), 1):
        for index in range(blocks):
            block = f"{BACKBONE}.layer{stage}.{index}"
            stride = 2 if index == 0 and stage > 1 else 1
            y = g.op("Relu", g.convolve(x, f"{block}.conv1", f"{block}.bn1"))
            y = g.op("Relu", g.convolve(y, f"{block}.conv2", f"{block}.bn2", stride))
            y = g.convolve(y, f"{block}.conv3", f"{block}.bn3")
            if index == 0:
                x = g.convolve(x, f"{block}.downsample.0", f"{block}.downsample.1", stride)
            x = g.op("Relu", g.op("Add", x, y))
    return x


def positions(g: Graph, features: str) -> str:
    """The sine encoding of each feature's row and column, as [rows * columns, WIDTH]."""
    index = np.arange(WIDTH // 2)
    frequencies = floats(2 * np.pi / 10000 ** (index // 2 * 4 / WIDTH))
    phases = floats(index % 2 * np.pi / 2)  # Every other one is a cosine.
    shape = g.op("Concat", g.op("Shape", features, start=2), integers(1), axis=0)
    ones = g.op("ConstantOfShape", shape, value=numpy_helper.from_array(floats([1])))
    halves = []
    for axis in (0, 1):
        count = g.op("CumSum", ones, np.asarray(axis))
        share = g.op("Div", count, g.op("ReduceMax", count))
        halves.append(g.op("Sin", g.op("Add", g.op("Mul", share, frequencies), phases)))
    return g.op("Reshape", g.op("Concat", *halves, axis=2), integers(-1, WIDTH))


def attend(g: Graph, x: str, layer: str, queries: str, keys: str, values: str) -> str:
    def heads(tokens: str, projection: str, order: list[int]) -> str:
        projected = g.linear(tokens, f"{layer}.{projection}_proj")
        split = g.op("Reshape", projected, integers(-1, HEADS, WIDTH // HEADS))
        return g.op("Transpose", split, perm=order)

    scaled = g.op("Mul", heads(queries, "q", [1, 0, 2]), floats((WIDTH // HEADS) ** -0.5))
    shares = g.op("Softmax", g.op("MatMul", scaled, heads(keys, "k", [1, 2, 0])))
    mixed = g.op("Transpose", g.op("MatMul", shares, heads(values, "v", [1, 0, 2])), perm=[1, 0, 2])
    result = g.linear(g.op("Reshape", mixed, integers(-1, WIDTH)), f"{layer}.out_proj")
    return g.normalize(g.op("Add", x, result), f"{layer}_layer_norm")


def feed_forward(g: Graph, x: str, layer: str) -> str:
    result = g.linear(g.op("Relu", g.linear(x, f"{layer}.fc1")), f"{layer}.fc2")
    return g.normalize(g.op("Add", x, result), f"{layer}.final_layer_norm")


def transformer(g: Graph, features: str) -> str:
    where = positions(g, features)
    memory = g.op("Transpose", g.op("Reshape", features, integers(WIDTH, -1)))
    for index in range(LAYERS):
        layer = f"model.encoder.layers.{index}"
        placed = g.op("Add", memory, where)
        memory = feed_forward(
            g, attend(g, memory, f"{layer}.self_attn", placed, placed, memory), layer
        )

    keys = g.op("Add", memory, where)
    slots = g.constant(g.weights["model.query_position_embeddings.weight"])
    x = g.constant(floats(np.zeros((CANDIDATES, WIDTH))))
    for index in range(LAYERS):
        layer = f"model.decoder.layers.{index}"
        placed = g.op("Add", x, slots)
        x = attend(g, x, f"{layer}.self_attn", placed, placed, x)
        x = attend(g, x, f"{layer}.encoder_attn", g.op("Add", x, slots), keys, memory)
        x = feed_forward(g, x, layer)
    return g.normalize(x, "model.decoder.layernorm")


def build(weights: Mapping[str, Array]) -> onnx.ModelProto:
    """`weights` are those of facebook/detr-resnet-50."""
    g = Graph(weights)
    features = g.op("Conv", resnet50(g, "pixels"), *g.parameters("model.input_projection"))
    x = transformer(g, features)

    classes = g.op("Softmax", g.linear(x, "class_labels_classifier"))
    g.op("Gather", classes, np.asarray(PERSON), axis=1, name="scores")
    for index in (0, 1):
        x = g.op("Relu", g.linear(x, f"bbox_predictor.layers.{index}"))
    centre_and_size = g.op("Sigmoid", g.linear(x, "bbox_predictor.layers.2"))
    to_corners = floats([[1, 0, 1, 0], [0, 1, 0, 1], [-0.5, 0, 0.5, 0], [0, -0.5, 0, 0.5]])
    g.op("MatMul", centre_and_size, to_corners, name="boxes")

    inputs = [helper.make_tensor_value_info("pixels", TensorProto.UINT8, ["height", "width", 3])]
    outputs = [
        helper.make_tensor_value_info("scores", TensorProto.FLOAT, [CANDIDATES]),
        helper.make_tensor_value_info("boxes", TensorProto.FLOAT, [CANDIDATES, 4]),
    ]
    graph = helper.make_graph(g.nodes, "people", inputs, outputs, g.constants)
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
