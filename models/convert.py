"""convert.py WEIGHTS OUTPUT makes the person detector from DETR's safetensors file.

The network is quantised to 8-bit activations, which makes it three times as fast and a quarter of
the size. Its weights get 7 bits, since CPUs without VNNI would overflow their sums with 8.
"""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnxruntime import quantization
from safetensors.numpy import load_file

import detr


def dead_leaves(seed: int) -> detr.Array:
    """Overlapping discs of many sizes: a standard model of the statistics of photographs."""
    random = np.random.RandomState(seed)
    picture = np.zeros((240, 320, 3), np.uint8)
    y, x = np.mgrid[:240, :320]
    for radius in np.geomspace(160, 2, 300):
        disc = np.hypot(x - random.uniform(0, 320), y - random.uniform(0, 240)) < radius
        picture[disc] = np.clip(random.uniform(0, 255) + random.normal(0, 40, 3), 0, 255)
    return picture


class Calibration:
    """The pictures on which each activation's range is measured."""

    def __init__(self) -> None:
        self.inputs = ({"pixels": dead_leaves(seed)} for seed in range(4))

    def get_next(self) -> dict[str, detr.Array] | None:
        return next(self.inputs, None)


def quantize(model: onnx.ModelProto, output: Path) -> None:
    """Convolutions get fixed ranges, and the transformer finds its own. The heads stay exact."""
    nodes = list(model.graph.node)
    convolutions = [i for i, node in enumerate(nodes) if node.op_type == "Conv"]
    last_norm = max(i for i, node in enumerate(nodes) if node.op_type == "LayerNormalization")
    with tempfile.TemporaryDirectory() as folder:
        exact, partial = Path(folder, "exact.onnx"), Path(folder, "partial.onnx")
        onnx.save(model, exact)
        quantization.quantize_static(
            exact,
            partial,
            Calibration(),
            quant_format=quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Relu", "Add", "MaxPool"],
            nodes_to_quantize=[node.name for node in nodes[convolutions[0] : convolutions[-1] + 1]],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,
        )
        quantization.quantize_dynamic(
            partial,
            output,
            op_types_to_quantize=["MatMul"],
            nodes_to_quantize=[node.name for node in nodes[:last_norm]],
            per_channel=True,
            reduce_range=True,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    logging.disable(logging.WARNING)  # The quantiser's advice is for graphs exported by others.
    quantize(detr.build(load_file(sys.argv[1])), Path(sys.argv[2]))


if __name__ == "__main__":
    main()
