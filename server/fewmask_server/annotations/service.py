from fewmask_server.annotations.suggestions import Suggestions, store_suggestions

__all__ = ["Suggestions", "store_suggestions"]
