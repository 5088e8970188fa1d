"""A sentence-embedding model in ONNX form: finding it, downloading it once, and running it."""

import hashlib
import json
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kb.errors import KbError
from kb.vault.cache import cache_folder
from kb.vault.pool import usable_cores

Vector = NDArray[np.float32]

_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER, _POOLING = "tokenizer.json", "1_Pooling/config.json"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_MOST_TOKENS = 256
_OTHER_MODEL = (
    "set `model` under [search] in kb.toml to a model with ONNX weights, or to its folder"
)


class Model:
    """A model that is ready to embed texts. No text leaves the machine."""

    def __init__(self, name: str, root: Path, tell: Callable[[str], object]) -> None:
        """Load the folder that `name` is, from the vault's root, or else the hub's model."""
        try:
            import onnxruntime
            import tokenizers
        except ImportError:
            help = "in kb's folder, run `pipx install --force '.[meaning]'`, or the same with pip"
            raise KbError("search by meaning needs kb's `meaning` extra", help) from None
        folder = _folder(name, root, tell)
        weights = next((folder / file for file in _WEIGHTS if (folder / file).is_file()), None)
        if weights is None or not (folder / _TOKENIZER).is_file():
            raise KbError(f"{folder} does not hold both model.onnx and {_TOKENIZER}", _OTHER_MODEL)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = usable_cores(), 4
        try:
            onnxruntime.disable_telemetry_events()
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            tokenizer = tokenizers.Tokenizer.from_file(folder / _TOKENIZER)
            tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._takes_first_token = _takes_first_token(folder / _POOLING)
            self.size = len(self.embed("a"))
        except Exception as error:  # neither library has a class for its errors
            raise KbError(f"cannot use the model in {folder}: {error}", _OTHER_MODEL) from None
        digest = hashlib.sha256(bytes([self._takes_first_token]))
        for file in weights, folder / _TOKENIZER:
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        self.digest = digest.digest()

    def embed(self, text: str) -> Vector:
        """Return a text's vector, of length 1.

        Texts go in one at a time, since a quantized model's result depends on the whole batch.
        """
        tokens = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        known = {"input_ids": tokens, "attention_mask": np.ones_like(tokens)}
        names = [each.name for each in self._session.get_inputs()]
        inputs = {name: known.get(name, np.zeros_like(tokens)) for name in names}
        vector = self._session.run(None, inputs)[0][0]
        if vector.ndim == 2:  # one for each token
            vector = vector[0] if self._takes_first_token else vector.mean(axis=0)
        return unit(vector)


def unit(vector: NDArray[Any]) -> Vector:
    return np.asarray(vector / (np.linalg.norm(vector) or 1), dtype=np.float32)


def _takes_first_token(pooling: Path) -> bool:
    return pooling.is_file() and bool(
        json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
    )


def _folder(name: str, root: Path, tell: Callable[[str], object]) -> Path:
    if (local := root / Path(name).expanduser()).is_dir():
        return local
    if not _HUB_NAME.fullmatch(name):
        raise KbError(
            f"the model {name} is no folder, and no name such as OWNER/MODEL", _OTHER_MODEL
        )
    folder = cache_folder() / "models" / name.replace("/", "--")
    if not folder.is_dir():
        _download(name, folder, tell)
    return folder


def _download(name: str, folder: Path, tell: Callable[[str], object]) -> None:
    """Fetch a model's few files from the Hugging Face hub. The folder appears only when whole."""
    import huggingface_hub as hub
    from huggingface_hub.errors import HfHubHTTPError

    def size_of(file: str) -> int | None:
        try:
            return hub.get_hf_file_metadata(hub.hf_hub_url(name, file)).size or 0
        except HfHubHTTPError:
            return None

    try:
        sizes = {
            file: size
            for file in (*_WEIGHTS, _TOKENIZER, _POOLING)
            if (size := size_of(file)) is not None
        }
        weights = [file for file in _WEIGHTS if file in sizes]
        if not weights or _TOKENIZER not in sizes:
            raise KbError(f"the hub has no model {name} with ONNX weights", _OTHER_MODEL)
        files = [file for file in sizes if file not in weights[1:]]
        megabytes = sum(sizes[file] for file in files) / 1e6
        tell(f"downloading the model {name} ({megabytes:,.0f} MB) from Hugging Face to {folder}")
        folder.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            for file in files:
                hub.hf_hub_download(name, file, local_dir=f"{scratch}/model")
            Path(scratch, "model").rename(folder)
    except KbError:
        raise
    except Exception as error:  # the hub's client passes on those of several libraries
        if not folder.is_dir():  # another kb may have been quicker
            help = "try again, or set `model` under [search] in kb.toml to a folder that holds it"
            raise KbError(f"cannot download the model {name}: {error}", help) from None
