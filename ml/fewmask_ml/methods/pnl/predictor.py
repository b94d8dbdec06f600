from fewmask_ml.dense.predictor import load

__all__ = ["load"]
