"""Asking one of the host's intents."""

from gaai.ga.probe import Reply, chatbot


def ask_intent(message: str, intent: str, scenario: str = "steered") -> Reply:
    """Steer a message to an intent. A host that lacks it, as the lab may, is asked unaided: that is drift."""
    if intent in chatbot("steered").intents():
        return chatbot(scenario).ask(message, intent)
    return chatbot("no-model").ask(message)
