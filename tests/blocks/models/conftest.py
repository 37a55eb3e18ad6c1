from tests.ai.conftest import no_model_is_set, server  # noqa: F401
