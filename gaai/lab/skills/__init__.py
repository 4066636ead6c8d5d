"""The lab's skills. Where GA has one with the same job, the id is GA's."""

from gaai.lab.skills.chords import chord_info, common_tones
from gaai.lab.skills.harmony import diatonic_chords, key_of_chords
from gaai.lab.skills.intervals import interval, transpose
from gaai.lab.skills.keys import key_signature, related_key
from gaai.lab.skills.scales import modes, scale_info
from gaai.lab.skills.sets import algebra
from gaai.lab.skills.voicings import chord_voicings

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
)
