"""Data sets with one deliberate fault each."""

from dataclasses import replace

from mrg.sdk import Data
from tests.testing.conformance import sound
from tests.testing.conformance.faulty.enrolment import fails


@fails("foreign", "recognises an empty folder")
class ClaimsEveryFolder(sound.Dataset):
    @classmethod
    def recognises(cls, path):
        return path.is_dir()


@fails("recognises", "does not recognise.*--layout")
class DisownsItsLayout(sound.Dataset):
    @classmethod
    def recognises(cls, path):
        return False


@fails("studies", "absolute Paths")
class GivesFileNames(sound.Dataset):
    def study(self, file):
        return replace(super().study(file), images=(file.name,))


@fails("studies", "2 studies have the id 'same'")
class RepeatsAnId(sound.Dataset):
    def study(self, file):
        return replace(super().study(file), id="same")


@fails("repeatable", "second reading gives other studies")
class AccumulatesStudies(sound.Dataset):
    def __init__(self):
        self.found = []

    def read(self, path):
        self.found += super().read(path).studies
        return Data(self.found)
