"""The lab: a small chatbot with GA's HTTP contract, whose skills compute their answers.

A message passes through these modules, which is also the order to read them in:

    server, contract    HTTP, and the JSON of a reply
    chatbot             the order of attempts: hooks, guards, the router, the chat model
    reader, words       from text to a `question` of words and musical terms
    routers, ollama     which skill is nearest
    skill, skills/      the answer, or a refusal
"""
