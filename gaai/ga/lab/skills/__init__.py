"""The lab's skills. Where GA has one with the same job, the id is GA's."""

from gaai.ga.lab.skills.chords import chord_info, common_tones
from gaai.ga.lab.skills.degrees import in_key, one_degree
from gaai.ga.lab.skills.harmony import diatonic_chords, key_of_chords
from gaai.ga.lab.skills.intervals import interval, transpose
from gaai.ga.lab.skills.keys import key_signature, related_key
from gaai.ga.lab.skills.scales import modes, scale_info
from gaai.ga.lab.skills.sets import algebra
from gaai.ga.lab.skills.voicings import chord_voicings

SKILLS = (
    chord_info,
    scale_info,
    modes,
    related_key,
    key_signature,
    diatonic_chords,
    key_of_chords,
    transpose,
    interval,
    common_tones,
    algebra,
    chord_voicings,
    one_degree,
    in_key,
)
