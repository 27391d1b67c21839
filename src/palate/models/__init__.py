"""Rating predictors. A new one is a file here and a line in `MODELS`."""

from typing import Any

from palate.errors import InputError
from palate.models.bias import Bias
from palate.models.blend import Blend
from palate.models.contract import Model
from palate.models.mean import Mean
from palate.models.pearson import Pearson, PearsonPlain
from palate.models.taste import Taste, TasteOnline
from palate.models.timefly import Itfa, TimeFly

__all__ = [
    "Bias",
    "Blend",
    "Itfa",
    "Mean",
    "Model",
    "Pearson",
    "PearsonPlain",
    "Taste",
    "TasteOnline",
    "TimeFly",
]

MODELS: dict[str, type[Model[Any]]] = {
    model.name: model
    for model in (
        Mean,
        Bias,
        Blend,
        Pearson,
        PearsonPlain,
        TimeFly,
        Itfa,
        TasteOnline,
        Taste,
    )
}


def resolve(model: str | Model[Any]) -> Model[Any]:
    """The model with that name and its default parameters, or the model itself."""
    if isinstance(model, Model):
        return model
    if not isinstance(model, str) or model.lower() not in MODELS:
        raise InputError(f"There is no model called {model!r}. Choose from {', '.join(MODELS)}.")
    return MODELS[model.lower()]()
