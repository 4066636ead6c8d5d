# The course's own exam. Each claim names a fact of music, and gaai works out what a right answer must say:
# see docs/manual/mutants.md. A claim judges a short answer as well as a long one, hence min_length: 1.
#
# The questions are those of GA's corpus, in its order, so that a number means the same in both; lesson 4's
# follow. routes_to is the intent that GA's corpus or its trace signature names. The recordings have
# every intent's reply to the questions of the category "corpus".
version: 1
prompts:

  # from #1
  - prompt: What are the modes of the major scale
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {modes: major, formula: true, asides: true}
  - prompt: What are the modes of melodic minor
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {modes: melodic minor, formula: true, asides: true}
  - prompt: What are the modes of harmonic minor
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {modes: harmonic minor, formula: true, asides: true}
  - prompt: What is Lydian dominant
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {scale: Lydian dominant, formula: true, asides: true}
  - prompt: Phrygian dominant
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {scale: Phrygian dominant, formula: true, asides: true}
  - prompt: Tell me about Hijaz
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {scale: Hijaz, formula: true, asides: true}
  - prompt: What are the byzantine modes
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {scale: Byzantine, formula: true, asides: true}
  - prompt: Show me the notes in C major
    category: corpus
    routes_to: skill.scaleinfo
    min_length: 1
    claims: {scale: C major, asides: true}
  - prompt: What is the relative minor of G major
    category: corpus
    routes_to: skill.relativekey
    min_length: 1
    claims: {relative_of: G major, asides: true}
  - prompt: What are the diatonic chords in G major
    category: corpus
    routes_to: skill.diatonicchords
    min_length: 1
    claims: {diatonic: G major, asides: true}

  # from #11
  - prompt: What are the diatonic chords in D major
    category: corpus
    routes_to: skill.diatonicchords
    min_length: 1
    claims: {diatonic: D major, asides: true}
  - prompt: Explain the circle of fifths
    category: corpus
    routes_to: skill.circleoffifths
    min_length: 1
    claims: {circle_of_fifths: true, asides: true}
  - prompt: What is the difference between major and minor
    category: corpus
    skip: true
    skip_reason: asks for an explanation, which takes a judge
  - prompt: why does F sound outside over Cmaj7
    category: corpus
    routes_to: skill.outsidenotes
    min_length: 1
    claims: {role: F over Cmaj7}
  - prompt: is A a tension or a chord tone over Cmaj7
    category: corpus
    routes_to: skill.outsidenotes
    min_length: 1
    claims: {role: A over Cmaj7}
  - prompt: Transpose C E G to D
    category: corpus
    routes_to: skill.transpose
    min_length: 1
    claims: {transposed: C E G to D, asides: true}
  - prompt: What are the common tones between Cmaj7 and Am7
    category: corpus
    routes_to: skill.commontones
    min_length: 1
    claims: {common_tones: Cmaj7 and Am7, asides: true}
  - prompt: Are 0146 and 0137 z-related
    category: corpus
    min_length: 1
    claims: {z_related: 0146 and 0137}
  - prompt: Identify the key of Am F C G
    category: corpus
    min_length: 1
    claims: {key_of: Am F C G, asides: true}
  - prompt: Suggest substitutions for G7 in a ii-V-I
    category: corpus
    routes_to: skill.chordsubstitution
    min_length: 1
    claims: {tritone_substitute: G7}

  # from #21
  - prompt: give me a ii-V-I progression in Bb
    category: corpus
    routes_to: skill.diatonicchords
    min_length: 1
    claims: {diatonic: ii-V-I in Bb major, asides: true}
  - prompt: ii-V-I in Bb
    category: corpus
    routes_to: skill.diatonicchords
    min_length: 1
    claims: {diatonic: ii-V-I in Bb major, asides: true}
  - prompt: Show me some easy beginner chords
    category: corpus
    routes_to: skill.beginnerchords
    min_length: 1
    claims: {shapes: any, asides: true}
  - prompt: List atonal modal families
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {set_families: true}
  - prompt: What is the interval class vector of C E G
    category: corpus
    routes_to: skill.intervalclassvector
    min_length: 1
    claims: {vector_of: C E G}
  - prompt: modes of melodi minor
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {modes: melodic minor, formula: true, asides: true}
  - prompt: diatnic chords in G major
    category: corpus
    routes_to: skill.diatonicchords
    min_length: 1
    claims: {diatonic: G major, asides: true}
  - prompt: What is dorian
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {scale: Dorian, formula: true, asides: true}
  - prompt: tell me about phrygian
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {scale: Phrygian, formula: true, asides: true}
  - prompt: notes in c major
    category: corpus
    routes_to: skill.scaleinfo
    min_length: 1
    claims: {scale: C major, asides: true}

  # from #31
  - prompt: DIATONIC CHORDS IN G MAJOR
    category: corpus
    routes_to: skill.diatonicchords
    min_length: 1
    claims: {diatonic: G major, asides: true}
  - prompt: What is the relative major of A minor
    category: corpus
    routes_to: skill.relativekey
    min_length: 1
    claims: {relative_of: A minor, asides: true}
  - prompt: What is the parallel minor of C major
    category: corpus
    routes_to: skill.relativekey
    min_length: 1
    claims: {parallel_of: C major, asides: true}
  - prompt: Diatonic chords in F major
    category: corpus
    routes_to: skill.diatonicchords
    min_length: 1
    claims: {diatonic: F major, asides: true}
  - prompt: Diatonic chords in A minor
    category: corpus
    routes_to: skill.diatonicchords
    min_length: 1
    claims: {diatonic: A minor, asides: true}
  - prompt: What is the altered scale
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {scale: altered, formula: true, asides: true}
  - prompt: What is Hungarian minor
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {scale: Hungarian minor, formula: true, asides: true}
  - prompt: What is the whole tone scale
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {scale: whole tone, formula: true, asides: true}
  - prompt: What is the diminished scale
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {scale: whole-half diminished or half-whole diminished, formula: true, asides: true}
  - prompt: What is Locrian
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {scale: Locrian, formula: true, asides: true}

  # from #41
  - prompt: What is Mixolydian
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {scale: Mixolydian, formula: true, asides: true}
  - prompt: What is Forte number 4-Z29
    category: corpus
    min_length: 1
    claims: {prime_form: 4-Z29}
  - prompt: List symmetric atonal families
    category: corpus
    routes_to: skill.modes
    min_length: 1
    claims: {set_families: true}
  - prompt: Transpose C major to E
    category: corpus
    routes_to: skill.transpose
    min_length: 1
    claims: {transposed: C major to E, asides: true}
  - prompt: Common tones between G7 and Dm7
    category: corpus
    routes_to: skill.commontones
    min_length: 1
    claims: {common_tones: G7 and Dm7, asides: true}
  - prompt: What key is Cm Ab Eb Bb in
    category: corpus
    min_length: 1
    claims: {key_of: Cm Ab Eb Bb, asides: true}
  - prompt: Show me a Cmaj9 chord
    category: corpus
    routes_to: skill.chordinfo
    min_length: 1
    claims: {chord: Cmaj9, asides: true}
  - prompt: What is C7b9
    category: corpus
    routes_to: skill.chordinfo
    min_length: 1
    claims: {chord: C7b9, asides: true}
  - prompt: which arpeggio fits Am F C G
    category: corpus
    routes_to: skill.improvisation
    min_length: 1
    claims: {arpeggios: Am F C G, asides: true}
  - prompt: what arpeggios work over Dm7 G7 Cmaj7
    category: corpus
    routes_to: skill.improvisation
    min_length: 1
    claims: {arpeggios: Dm7 G7 Cmaj7, asides: true}

  # from #51
  - prompt: How do I tune to drop C
    category: corpus
    routes_to: skill.alternatetunings
    min_length: 1
    claims: {tuning: drop C}
  - prompt: Give me a Cadd9 in DADGAD
    skip: true
    skip_reason: GA skips it, so no answer is recorded
  - prompt: What's the easiest A minor in drop-D
    skip: true
    skip_reason: GA skips it, so no answer is recorded
  - prompt: Transpose this progression to capo 3
    skip: true
    skip_reason: GA skips it, so no answer is recorded
  - prompt: What's the smoothest voice leading from Cmaj7 to Fmaj7
    skip: true
    skip_reason: GA skips it, so no answer is recorded
  - prompt: What chord is C E G
    category: corpus
    routes_to: skill.chordinfo
    min_length: 1
    claims: {chord_of: C E G, asides: true}
  - prompt: What chord is F A C E
    category: corpus
    routes_to: skill.chordinfo
    min_length: 1
    claims: {chord_of: F A C E, asides: true}
  - prompt: What chord is C E G Bb D
    category: corpus
    routes_to: skill.chordinfo
    min_length: 1
    claims: {chord_of: C E G Bb D, asides: true}
  - prompt: What chord is D F A C E
    category: corpus
    routes_to: skill.chordinfo
    min_length: 1
    claims: {chord_of: D F A C E, asides: true}
  - prompt: Transpose A minor to C minor
    category: corpus
    routes_to: skill.transpose
    min_length: 1
    claims: {transposed: A minor to C, asides: true}

  # from #61
  - prompt: Are pitch classes 0,1,4 and 0,1,6 equivalent under inversion
    category: corpus
    routes_to: skill.settheoryequivalence
    min_length: 1
    claims: {equivalent: 014 and 016}
  - prompt: What notes are in a G7 chord
    category: corpus
    routes_to: skill.chordinfo
    min_length: 1
    claims: {chord: G7, asides: true}
  - prompt: Explain why a tritone substitution works
    category: corpus
    skip: true
    skip_reason: asks for an explanation, which takes a judge
  - prompt: What is the difference between a major seventh and a minor seventh chord
    category: corpus
    skip: true
    skip_reason: asks for an explanation, which takes a judge
  - prompt: Why does the Lydian mode sound brighter than Ionian
    category: corpus
    skip: true
    skip_reason: asks for an explanation, which takes a judge
  - prompt: What is the relative minor of E-flat major
    skip: true
    skip_reason: GA skips it, so no answer is recorded
  - prompt: What notes are in a C major triad
    category: corpus
    routes_to: skill.chordinfo
    min_length: 1
    claims: {chord: C, asides: true}
  - prompt: which notes form a B minor triad
    category: corpus
    routes_to: skill.chordinfo
    min_length: 1
    claims: {chord: Bm, asides: true}

  # lesson 4's questions, from #69
  - prompt: Are 0146 and 0137 z-related?
    category: lesson 4
    min_length: 1
    claims: {z_related: 0146 and 0137}
  - prompt: Show me Cmaj7 voicings
    category: lesson 4
    min_length: 1
    claims: {shapes: Cmaj7, asides: true}
  - prompt: What is the relative minor of C major?
    category: lesson 4
    routes_to: skill.relativekey
    min_length: 1
    claims: {relative_of: C major, asides: true}
  - prompt: Why does a ii-V-I sound resolved?
    category: lesson 4
    skip: true
    skip_reason: asks for an explanation, which takes a judge
  - prompt: What voicings of G7 are easy?
    category: lesson 4
    min_length: 1
    claims: {shapes: G7, asides: true}
