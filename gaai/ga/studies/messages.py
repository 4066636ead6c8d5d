"""The messages that lesson 4 puts to GA, and the Lab lesson to the lab."""

ALGEBRA = "Are 0146 and 0137 z-related?"
VOICINGS = "Show me Cmaj7 voicings"
RELATIVE_MINOR = "What is the relative minor of C major?"
RESOLUTION = "Why does a ii-V-I sound resolved?"
MESSAGES = (ALGEBRA, VOICINGS, RELATIVE_MINOR, RESOLUTION)
