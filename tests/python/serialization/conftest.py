from support.model_files import model_path  # noqa: F401 (a fixture)
