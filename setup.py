"""Says which files the full install and lite/ both hold. The top-level folders become subpackages of `unrender`."""

from setuptools import find_packages, setup

TOP_LEVEL = ("actors", "deploy", "learner", "models", "replay")

beside = find_packages(include=[pattern for folder in TOP_LEVEL for pattern in (folder, f"{folder}.*")])
setup(
    packages=[*find_packages(include=["unrender", "unrender.*"]), *(f"unrender.{name}" for name in beside)],
    package_dir={"unrender": "unrender", **{f"unrender.{folder}": folder for folder in TOP_LEVEL}},
    package_data={
        "unrender": ["py.typed"],
        "unrender.deploy": ["*.yaml", "monitoring/*"],
        "unrender.evaluation": ["templates/*"],
        "unrender.languages.diagram.editing": ["static/*"],
        "unrender.languages.diagram.writing": ["fonts/*"],
        "unrender.languages.shape.reading": ["up.safetensors"],
        "unrender.models": ["weights/*"],
        "unrender.serve": ["static/*"],
    },
)
