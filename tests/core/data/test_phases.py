"""Each phase of a series is a series of its own, however its files tell it."""

import random

import pytest

from mrg.core.contracts.study import Study
from mrg.core.data.phases import Slice, phases_of
from mrg.core.data.selection import select_frames
from mrg.core.data.settings import DataSettings
from mrg.core.io.image_header import Acquisition
from mrg.core.io.images import read_header
from tests.dicom_files import AXIAL, item, noise, write_dicom

EIGHT = range(8)


def divided(*made, modality="CT"):
    """Each of `made` is a phase, a position and marks, in the order of the instance numbers."""
    slices = [Slice(n, position, Acquisition(**marks), n) for n, (_, position, marks) in enumerate(made)]
    random.Random(0).shuffle(slices)
    return ["".join(made[each.index_in_series][0] for each in phase) for phase in phases_of(slices, modality)]


def scan(phase, positions, **marks):
    """A mark is a value, or a function of the position."""
    return [(phase, z, {name: mark(z) if callable(mark) else mark for name, mark in marks.items()}) for z in positions]


@pytest.mark.parametrize(
    "mark", ["number", "temporal_position", "time", "echo", "b_value", "stack", "trigger_time", None]
)
@pytest.mark.parametrize("second", [EIGHT, range(7, -1, -1), range(2, 6), range(-4, 12), [z + 0.4 for z in EIGHT]])
def test_two_passes_over_the_same_ground(mark, second):
    first_marks, second_marks = ({mark: number} if mark else {} for number in (1, 2))
    assert divided(*scan("a", EIGHT, **first_marks), *scan("b", second, **second_marks)) == ["a" * 8, "b" * len(second)]


def test_marks_outrank_instance_numbers():
    made = scan("a", EIGHT, number=1) + scan("b", EIGHT, number=2) + scan("c", EIGHT, number=3)
    random.Random(1).shuffle(made)
    assert divided(*made) == ["a" * 8, "b" * 8, "c" * 8]


def test_each_position_in_turn_through_its_phases():
    assert divided(*[(phase, z, {}) for z in EIGHT for phase in "abc"]) == ["a" * 8, "b" * 8, "c" * 8]


def test_a_time_for_each_slice_and_phases_of_unequal_reach():
    made = scan("b", range(12), time=lambda z: 70 + z) + scan("a", range(4, 8), time=lambda z: 30 + z)
    assert divided(*made) == ["a" * 4, "b" * 12]


def test_table_steps_with_numbers_of_their_own():
    steps = scan("a", range(12), number=lambda z: z // 4)
    assert divided(*steps) == ["a" * 12]
    assert divided(*steps, *scan("b", EIGHT, number=lambda z: 3 + z // 4)) == ["a" * 12, "b" * 8]


@pytest.mark.parametrize(
    ("made", "modality"),
    [
        (scan("a", EIGHT, number=lambda z: z, time=lambda z: z), "CT"),
        (scan("a", [0, 1, 2, 3, 3, 4, 5, 6]), "CT"),
        (scan("a", [0, 1, 2, 3], number=1) + scan("a", [3, 4, 5, 6], number=2), "CT"),
        (scan("a", [0, 2, 4, 6], number=1) + scan("a", [1, 3, 5, 7], number=2), "MR"),
        ([("a", 0, {"temporal_position": n}) for n in EIGHT], "MR"),
        ([("a", None, {"temporal_position": n, "number": n // 4}) for n in EIGHT], "US"),
    ],
    ids=["a number each", "a slice twice", "slabs that touch", "interleaved", "a cine", "a cine without positions"],
)
def test_one_phase(made, modality):
    assert divided(*made, modality=modality) == ["a" * 8]


def test_without_positions_a_stated_phase_counts():
    assert divided(*scan("a", [None] * 3, number=1), *scan("b", [None] * 3, number=2)) == ["aaa", "bbb"]


def test_every_slice_is_in_one_phase_whatever_the_marks():
    generator = random.Random(0)
    for _ in range(500):
        marks = generator.sample(["number", "time", "stack", "temporal_position"], generator.randint(0, 3))
        made = [
            (chr(65 + n), generator.randint(0, 6), {mark: generator.randint(0, 2) for mark in marks})
            for n in range(generator.randint(1, 20))
        ]
        phases = divided(*made)
        assert all(phases) and sorted("".join(phases)) == [name for name, *_ in made]


def chosen(files, most):
    headers = {path: read_header(path) for path in files}
    return select_frames(Study("s", "p", tuple(files)), DataSettings(max_images=most), headers)


@pytest.mark.parametrize(
    "tags",
    [
        lambda phase: {"AcquisitionNumber": phase + 1},
        lambda phase: {"TemporalPositionIdentifier": phase + 1},
        lambda phase: {"AcquisitionTime": ("085950.5", "090030")[phase]},
        lambda phase: {"AcquisitionDateTime": ("20240305085950", "20240305090030+0100")[phase]},
        lambda phase: {"ContentTime": ("085950", "0901")[phase]},
        lambda phase: {"EchoNumbers": phase + 1},
    ],
)
def test_files_of_two_phases(tmp_path, tags):
    made = random.Random(0).sample([(phase, z) for phase in (0, 1) for z in range(4)], 8)
    files = [
        write_dicom(
            tmp_path / f"{phase}{z}",
            ImagePositionPatient=[0, 0, z],
            ImageOrientationPatient=AXIAL,
            InstanceNumber=n,
            **tags(phase),
        )
        for n, (phase, z) in enumerate(made)
    ]
    assert [frame.path.name for frame in chosen(files, 4)] == ["00", "02", "10", "12"]


def enhanced(path, made):
    """Each of `made` is a frame's position and its further functional groups."""
    frames = [item(PlanePositionSequence=item(ImagePositionPatient=[0, 0, z]), **groups)[0] for z, groups in made]
    shared = item(PlaneOrientationSequence=item(ImageOrientationPatient=AXIAL))
    values = noise(path.name, (len(made), 4, 4))
    return write_dicom(path, values, SharedFunctionalGroupsSequence=shared, PerFrameFunctionalGroupsSequence=frames)


@pytest.mark.parametrize(
    "content",
    [
        lambda phase: {"TemporalPositionIndex": phase + 1},
        lambda phase: {"FrameAcquisitionNumber": phase + 1},
        lambda phase: {"FrameAcquisitionDateTime": f"20240305090{phase}00"},
        lambda phase: {"StackID": str(phase + 1)},
    ],
)
def test_frames_of_three_phases(tmp_path, content):
    made = random.Random(0).sample([(phase, z) for phase in range(3) for z in range(4)], 12)
    path = enhanced(tmp_path / "4d", [(z, {"FrameContentSequence": item(**content(phase))}) for phase, z in made])
    assert [made[frame.number] for frame in chosen([path], 6)] == [(phase, z) for phase in range(3) for z in (0, 2)]


def test_many_phases_are_spread_over_time_and_leave_another_series_its_place(tmp_path):
    perfusion = enhanced(tmp_path / "perfusion", [(z, {}) for _ in range(16) for z in range(3)])
    other = write_dicom(tmp_path / "other", SeriesInstanceUID="1.2.9", SeriesNumber=9)
    assert [frame.number for frame in chosen([perfusion, other], 5)] == [1, 13, 25, 37, None]


def test_localizer_frames_are_passed_over(tmp_path):
    types = [["ORIGINAL", "PRIMARY", kind, "NONE"] for kind in ("LOCALIZER", "VOLUME", "VOLUME")]
    path = enhanced(tmp_path / "ct", [(z, {"CTImageFrameTypeSequence": item(FrameType=types[z])}) for z in range(3)])
    assert [frame.number for frame in chosen([path], 3)] == [1, 2]
