"""The messages that several lessons put to GA or to the lab, and a reply that several meet."""

ALGEBRA = "Are 0146 and 0137 z-related?"
VOICINGS = "Show me Cmaj7 voicings"
RELATIVE_MINOR = "What is the relative minor of C major?"
RESOLUTION = "Why does a ii-V-I sound resolved?"
MESSAGES = (ALGEBRA, VOICINGS, RELATIVE_MINOR, RESOLUTION)

# What a skill of GA's says when it needs a model's key and has none.
ERROR_SENTENCE = "I encountered an error processing your request"
