"""bingli on a Spark DataFrame."""

from bingli.pipeline.spark import annotate

__all__ = ["annotate"]
