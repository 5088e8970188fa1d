"""Importing the researcher's own modules with the calls that watch them."""

from __future__ import annotations

import ast
import os
import re
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Callable

from kb.runner.jobs import LIBRARY
from kb.runner.places import PathPrivacy

Compiler = Callable[[ast.Module, str], CodeType]

# Signs of a library that opens files without Python's knowledge.
_READS_UNSEEN = re.compile(
    rb"h5py|hdf|parquet|arrow|feather|netcdf|xarray|polars|duckdb|tables|rasterio|gdal|fiona"
    rb"|geopandas|cv2|pysam|safetensors|torch\.load|ctypes|cffi",
    re.IGNORECASE,
)


def watch_imports(places: PathPrivacy, compile_watched: Compiler, *, watch_all: bool) -> None:
    """Patch the import system to compile the researcher's modules with `compile_watched`.

    A package outside lib/ may be large, so only its modules that need it are watched.
    """
    from_bytecode = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
        """Return a module's code. A watched module, or one in the vault, is compiled afresh.

        Bytecode is neither read nor written for these: it could be stale, and is unwatched.
        """
        path = os.path.abspath(loader.path)
        if not places.is_own(path) or fullname.partition(".")[0] == "kb":
            return from_bytecode(loader, fullname)
        source = loader.get_data(path)
        if (
            watch_all
            or Path(path).is_relative_to(places.root / LIBRARY)
            or _READS_UNSEEN.search(source)
        ):
            return compile_watched(ast.parse(source, path), path)
        if places.is_in_vault(path):
            return compile(source, path, "exec", dont_inherit=True)
        return from_bytecode(loader, fullname)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
