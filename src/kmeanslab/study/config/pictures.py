"""The two kinds of study that end in pictures: blobs in the plane, and images."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveFloat, ValidationInfo, model_validator

from kmeanslab.study.config.base import AtLeastOne, Settings, beside_config
from kmeanslab.study.config.studies import Ks

BUILT_IN_IMAGES = ("china", "flower")  # they come with scikit-learn
SOURCE_IMAGES = {"starry_night": "starry_night.jpg", "coffee": "coffee.png"}


class BlobsStudy(Settings):
    kind: Literal["blobs"]
    title: str = "Starts, split-and-merge and β on blobs in the plane"
    description: str = ""
    paper: bool = False  # whether they stand for paper A's blobs

    blobs: int = Field(6, ge=3, le=14)
    points: int = Field(100, ge=2, le=10_000)  # in each blob
    beta: AtLeastOne[PositiveFloat] = [0.1, 0.2, 0.3, 0.4, 0.6, 2.0]
    repeats: int = Field(100, ge=1, le=10_000)
    seed: int = Field(0, ge=0)


def _locate(image: str, info: ValidationInfo) -> str:
    return image if image in (*BUILT_IN_IMAGES, *SOURCE_IMAGES) else beside_config(image, info)


class ImagesStudy(Settings):
    kind: Literal["images"]
    title: str = "Fewer components and fewer colours"
    description: str = ""
    paper: bool = False  # whether the first two stand for paper A's painting and photograph

    images: AtLeastOne[Annotated[str, AfterValidator(_locate)]]
    k: Ks = [1, 2, 3, 4, 8, 16, 32]
    max_side: int = Field(1280, ge=1)  # a larger image is shrunk to this many pixels
    repeats: int = Field(5, ge=1, le=1000)  # of the autoencoder's training
    seed: int = Field(0, ge=0)

    @property
    def named(self) -> dict[str, str]:
        """Each image under a name that can be part of a file's."""
        return {re.sub(r"[\W_]+", "_", Path(image).stem)[:60]: image for image in self.images}

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        if len(self.named) < len(self.images):
            raise ValueError("two images have the same name but for their folder or ending.")
        return self
