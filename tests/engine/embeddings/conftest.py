from tests.support.model import model  # noqa: F401
