"""The local model that turns text into vectors."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

# Not on fastembed's own list: the int8 build is a quarter of the size and twice as fast.
_QUANTIZED_MINILM = "Xenova/all-MiniLM-L6-v2"


class EmbeddingModel:
    """Downloads the model unless `cache` holds it, in which case no request is made."""

    def __init__(self, name: str, cache: Path) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        listed = {model["model"] for model in TextEmbedding.list_supported_models()}
        if name == _QUANTIZED_MINILM and name not in listed:
            TextEmbedding.add_custom_model(
                name,
                pooling=PoolingType.MEAN,
                normalization=True,
                sources=ModelSource(hf=name),
                dim=384,
                model_file="onnx/model_quantized.onnx",
            )
        # Texts are a few words long; more threads would only spin, and take cores from queries.
        self._model = TextEmbedding(name, cache_dir=str(cache / "models"), threads=1)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each text."""
        # One at a time: int8 scales are chosen for each batch, so a vector would depend on the
        # texts beside it.
        vectors = np.array(list(self._model.embed(texts, batch_size=1)), dtype=np.float32)
        unit: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return unit
