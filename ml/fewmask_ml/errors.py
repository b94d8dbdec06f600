"""Errors whose message is meant for the user: it names the cause and the cure."""


class FewmaskError(Exception):
    """The request cannot succeed as given, so trying it again is pointless."""


class InvalidPrompt(FewmaskError):
    """A box or point is malformed, or the model cannot answer that kind of prompt."""


class InvalidMask(FewmaskError):
    """A run-length mask is malformed, or does not fit its image."""


class InvalidModel(FewmaskError):
    """A saved model is damaged, or comes from a newer release."""


class CannotTrain(FewmaskError):
    """The pool or the settings do not allow this method."""


class WeightsMissing(FewmaskError):
    """Pretrained weights are neither on this machine nor downloadable."""
